from seastate_cli.app import main

main()
