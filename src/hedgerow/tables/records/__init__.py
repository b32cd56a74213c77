"""Sources that give typed rows a batch at a time: JSON, ARFF, queries and Dask."""
