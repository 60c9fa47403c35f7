"""What a survey gets from its results, beside the table: sorted photos, a species list, a contact sheet."""
