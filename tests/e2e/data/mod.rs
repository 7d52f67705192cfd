//! History, export and forgetting.
