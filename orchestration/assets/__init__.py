"""The steps of the graph, one module a subject. Every `Step` found here becomes a Dagster asset."""
