"""The public verbs. Each imports what it needs when called, so that `import florula` is instant."""
