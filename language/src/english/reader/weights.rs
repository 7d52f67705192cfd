//! The classifiers that `examples/train` writes.

use std::sync::LazyLock;

use ghost_classifier::Classifier;

macro_rules! embed {
    ($($name:ident $file:literal)*) => {$(
        pub(in crate::english) static $name: LazyLock<Classifier> = LazyLock::new(|| {
            let bytes = include_bytes!(concat!("../../../weights/", $file));
            Classifier::new(bytes).expect("the trainer writes whole files")
        });
    )*};
}

embed! {
    BOUNDARIES "boundaries.bin"
    YOUR_ACTS "your-acts.bin"
    THEIR_ACTS "their-acts.bin"
    ROLES "roles.bin"
    SPEAKERS "speakers.bin"
    OUTCOMES "outcomes.bin"
}
