//! Every input past its limit.
