//! Who Ghost Call may dial, how often, and what it must not keep.
