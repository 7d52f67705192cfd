//! Paused time, for a test and for the gateways in its process.
//!
//! Tokio's own auto-advance would jump to a timeout while bytes are still on their way over
//! loopback. So the test's runtime and each gateway's take turns on one thread, a millisecond at a
//! time. A hop over a socket then costs a tick, however busy the machine is, and blocking work such
//! as a query costs nothing.

use std::cell::RefCell;
use std::pin::pin;
use std::rc::{Rc, Weak};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::time::{sleep, timeout};
use tracing::Dispatch;
use tracing::dispatcher::{DefaultGuard, set_default, with_default};

const TICK: Duration = Duration::from_millis(1);
/// Far longer than any test, so that one that waits for ever fails.
const MAX_TICKS: u32 = 30 * 60 * 1000;

thread_local! {
    static CLOCK: RefCell<Option<Clock>> = const { RefCell::new(None) };
    static LOGGING: RefCell<Option<DefaultGuard>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Clock {
    hosts: Vec<Stepped>,
    /// Each [`RealPace`] shares this.
    paced: Rc<()>,
}

struct Stepped {
    runtime: Runtime,
    log: Dispatch,
    owner: Weak<()>,
}

/// A runtime that stands for another process. When this is dropped, every task in it ends before it
/// is polled again, as in a crash.
pub struct Host {
    pub runtime: tokio::runtime::Handle,
    _owner: Rc<()>,
}

/// While one is held, paused time runs no faster than real time, so that a child process keeps up.
pub struct RealPace {
    _paced: Option<Rc<()>>,
}

/// Ends the hosts, however the test ends.
struct StopsClock;

/// Makes a test of an `async fn`, to run on paused time: `#[apply(paused!)]`.
macro_rules! paused {
    ($(#[$attribute:meta])* async fn $name:ident() $body:block) => {
        #[test]
        $(#[$attribute])*
        fn $name() {
            $crate::support::clock::run(async $body);
        }
    };
}
pub(crate) use paused;

pub fn run(test: impl Future<Output = ()>) {
    CLOCK.set(Some(Clock::default()));
    let _stops = StopsClock;
    let (runtime, mut test) = (paused_runtime(&mut Builder::new_current_thread()), pin!(test));
    for _ in 0..MAX_TICKS {
        if runtime.block_on(async { timeout(TICK, &mut test).await }).is_ok() {
            return;
        }
        CLOCK.with_borrow_mut(|clock| clock.as_mut().unwrap().tick());
    }
    panic!("the test never finished");
}

pub fn is_paused() -> bool {
    CLOCK.with_borrow(Option::is_some)
}

/// Has no effect on real time.
pub fn real_pace() -> RealPace {
    RealPace { _paced: CLOCK.with_borrow(|clock| Some(Rc::clone(&clock.as_ref()?.paced))) }
}

impl Host {
    /// All that its tasks log goes to `log`.
    pub fn new(log: Dispatch) -> Self {
        let (mut builder, blocking_log) = (Builder::new_current_thread(), log.clone());
        builder.on_thread_start(move || LOGGING.set(Some(set_default(&blocking_log))));
        builder.on_thread_stop(|| LOGGING.set(None));
        let (runtime, owner) = (paused_runtime(&mut builder), Rc::new(()));
        let host = Self { runtime: runtime.handle().clone(), _owner: Rc::clone(&owner) };
        let stepped = Stepped { runtime, log, owner: Rc::downgrade(&owner) };
        CLOCK.with_borrow_mut(|clock| clock.as_mut().expect("time is paused").hosts.push(stepped));
        host
    }

    /// Returns once nothing of it is left.
    pub async fn kill(self) {
        drop(self);
        sleep(2 * TICK).await;
    }
}

impl Clock {
    fn tick(&mut self) {
        self.hosts.retain(|host| host.owner.strong_count() > 0);
        for Stepped { runtime, log, .. } in &self.hosts {
            with_default(log, || runtime.block_on(async { sleep(TICK).await }));
        }
        // Only Linux is known to deliver over loopback before a write returns.
        if Rc::strong_count(&self.paced) > 1 || !cfg!(target_os = "linux") {
            std::thread::sleep(TICK);
        }
    }
}

impl Drop for StopsClock {
    fn drop(&mut self) {
        CLOCK.take();
    }
}

fn paused_runtime(builder: &mut Builder) -> Runtime {
    builder.enable_all().start_paused(true).build().unwrap()
}
