//! Being told to stop.

use anyhow::Result;

/// Listens from the moment it is called, so that no signal finds the gateway unprepared.
#[cfg(unix)]
pub fn stop_signal(in_background: bool) -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // Caught and ignored, so that closing the terminal that started it does not end it.
    let hangup = in_background.then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        let _ignored = hangup;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal(_in_background: bool) -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
