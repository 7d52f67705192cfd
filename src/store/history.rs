//! Listing, searching and erasing calls.
