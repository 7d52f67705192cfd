//! The language-model tier, against a strict fake.
