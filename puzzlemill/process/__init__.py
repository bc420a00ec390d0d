"""The solver process: a warm child that runs solvers for a parent, which may kill it at any time.

It lives in this package so that it loads no module with a generic name; users' plug-ins may have their own.
"""
