//! People's voices for the tests. This is all blocking work, during which paused time stands still.

use std::sync::LazyLock;

use ghost_speech::Synthesiser;
use ghost_speech::models::{Cache, Model};
use tokio::runtime::Runtime;
use tokio::task::spawn_blocking;

/// Downloads a model if need be, so that no test's patience is spent on that.
pub async fn fetch(model: Model) {
    spawn_blocking(move || folder_of(model)).await.unwrap();
}

/// `text` as 8 kHz speech.
pub async fn synthesised(text: &str) -> Vec<i16> {
    static VOICE: LazyLock<Synthesiser> =
        LazyLock::new(|| Synthesiser::load(&folder_of(Model::Voice)).unwrap());
    let text = text.to_owned();
    spawn_blocking(move || VOICE.speak(&text).unwrap().samples).await.unwrap()
}

/// The download has a runtime of its own, on real time.
fn folder_of(model: Model) -> std::path::PathBuf {
    Runtime::new().unwrap().block_on(Cache::new(None).fetch(model, |_, _| ())).unwrap()
}
