"""Names so alike that one is probably a slip."""

import polars as pl


def similar_names(keys: pl.Series) -> pl.DataFrame:
    """Row numbers `first` and `second` of names a letter apart, or apart only in the gender of their ending.

    Two names are a letter apart when dropping a letter from one or both makes them equal, so no pair is compared.
    """
    names = pl.DataFrame({"key": keys}).with_row_index("first")
    names = names.filter(pl.col("key").str.len_chars() >= 6, ~pl.col("key").str.contains(r"\d"))
    cut = names.with_columns(at=pl.int_ranges(pl.col("key").str.len_chars() + 1)).explode("at")
    forms = pl.concat(
        [
            cut.select(
                "first", "key", form=pl.col("key").str.slice(0, "at") + pl.col("key").str.slice(pl.col("at") + 1)
            ),
            names.with_columns(form=pl.col("key").str.replace(r"(us|um|is|a|e)$", "") + "~"),
        ]
    ).unique()
    forms = forms.filter(pl.col("form").is_duplicated())
    # Each name is paired with the first that shares its form, so a large family of look-alikes stays linear.
    pairs = forms.select(pl.col("first").min().over("form"), second="first").unique()
    pairs = pairs.filter(keys.gather(pairs["first"]) != keys.gather(pairs["second"]))
    return pairs.sort("first", "second")
