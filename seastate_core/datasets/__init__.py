"""The Zarr store of records, labels and features."""
