//! Web and room calls, and the pages.
