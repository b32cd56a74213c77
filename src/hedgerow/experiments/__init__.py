"""The experiments of Huo 2017 and Tran 2018, on the samples or on any table."""
