"""Figures and live explorers, one module a lesson. They draw; the mathematics is elsewhere."""
