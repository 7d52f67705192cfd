mod ghost;
mod in_process;
mod phone;
pub mod phrases;
mod speech;

use std::time::{Duration, Instant};

pub use self::ghost::{Ghost, Ran};
pub use self::phone::{CALLEE, Line, PUBLIC_URL, Rig, USER};
pub use self::phrases::spoken;
pub use self::speech::fetch_models;

/// Generous, because tests share a busy machine. Nothing waits this long unless it is failing.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A path in the folder of evaluation data beside the repository.
pub fn shared(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

/// Polls until `check` gives a value.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = check().await {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
