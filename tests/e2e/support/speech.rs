//! People's voices for the tests.

use ghost_speech::Synthesiser;
use ghost_speech::models::{Cache, Model};
use tokio::sync::OnceCell;

/// Downloads the gateway's models, so that no test's patience is spent on that.
pub async fn fetch_models() {
    static FETCHED: OnceCell<()> = OnceCell::const_new();
    let fetch = async || {
        for model in [Model::WhisperBase, Model::Voice] {
            Cache::new(None).fetch(model, |_, _| ()).await.unwrap();
        }
    };
    FETCHED.get_or_init(fetch).await;
}

/// `text` as 8 kHz speech.
pub async fn synthesised(text: &str) -> Vec<i16> {
    static VOICE: OnceCell<Synthesiser> = OnceCell::const_new();
    fetch_models().await;
    let load = async || Synthesiser::load(&Cache::new(None).path(Model::Voice).unwrap()).unwrap();
    let (voice, text) = (VOICE.get_or_init(load).await, text.to_owned());
    tokio::task::spawn_blocking(move || voice.speak(&text).unwrap().samples).await.unwrap()
}
