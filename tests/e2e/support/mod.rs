pub mod clock;
mod ghost;
mod in_process;
mod phone;
pub mod phrases;
pub mod speech;

use std::net::SocketAddr;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::serve::{Listener, ListenerExt};
pub use macro_rules_attribute::apply;
use tokio::net::TcpListener;
use tokio::time::Instant;

pub(crate) use self::clock::paused;
pub use self::ghost::{Ghost, Ran};
pub use self::phone::{CALLEE, Line, PUBLIC_URL, Rig, USER};
pub use self::phrases::spoken;

/// Generous, because tests share a busy machine. Nothing waits this long unless it is failing.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A path in the folder of evaluation data beside the repository.
pub fn shared(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

/// A file's bytes, or none. On Unix another process reads them, since closing a database here
/// would drop the locks that a gateway in this process holds on it.
pub fn bytes_of(path: &std::path::Path) -> Vec<u8> {
    if cfg!(unix) {
        std::process::Command::new("cat").arg(path).output().unwrap().stdout
    } else {
        std::fs::read(path).unwrap_or_default()
    }
}

/// A free port on loopback, for a stand-in. Its writes are never batched, since the system would
/// time that by the real clock.
pub async fn listener() -> (impl Listener<Addr = SocketAddr>, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener.tap_io(|stream| drop(stream.set_nodelay(true))), address)
}

/// An address on loopback for later use. Its port is below those that a system hands out unasked,
/// so no other test's socket can take it meanwhile.
pub fn unused_address() -> SocketAddr {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    // Another run of the tests has another hundred.
    let first = 20_000 + (std::process::id() % 120) as u16 * 100;
    let next = || SocketAddr::from(([127, 0, 0, 1], first + TAKEN.fetch_add(1, Relaxed)));
    std::iter::repeat_with(next).find(|it| std::net::TcpListener::bind(it).is_ok()).unwrap()
}

/// Serves until the test ends.
pub async fn serve(router: axum::Router) -> SocketAddr {
    let (listener, address) = listener().await;
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

/// Polls until `check` gives a value.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = check().await {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        // A check may start a process, and a long wait must not starve what it waits for.
        let pause = began.elapsed().clamp(Duration::from_millis(20), Duration::from_millis(400));
        tokio::time::sleep(pause).await;
    }
}
