"""Bytes to tables, tables to column roles, roles to predictions."""
