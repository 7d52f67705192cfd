//! A speech server that does no work: whatever it is sent, it answers with the scripts' next line.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use axum::body::Bytes;
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use futures_util::FutureExt;
use ghost_speech::{Audio, LINE_RATE};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

pub struct StandIn {
    pub url: String,
    transcribed: Arc<AtomicUsize>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

impl StandIn {
    /// Each transcript takes `delay`, and `speech` is what every synthesis gives.
    pub async fn start(delay: Duration, speech: &[i16]) -> Result<Self> {
        let transcribed = Arc::new(AtomicUsize::new(0));
        let count = Arc::clone(&transcribed);
        let lines: Vec<_> = crate::conversation::lines().collect();
        let transcribe = move |_audio: Bytes| {
            let text = lines[count.fetch_add(1, Ordering::Relaxed) % lines.len()];
            tokio::time::sleep(delay).map(move |()| Json(json!({ "text": text })))
        };
        let wav = Bytes::from(Audio { rate: LINE_RATE, samples: speech.to_vec() }.to_wav());
        let routes = Router::new()
            .route("/v1/audio/transcriptions", post(transcribe))
            .route("/v1/audio/speech", post(move |_text: Bytes| std::future::ready(wav.clone())));

        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}/v1", listener.local_addr()?);
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server = tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(Self { url, transcribed, _server: AbortOnDropHandle::new(server) })
    }

    pub fn transcribed(&self) -> usize {
        self.transcribed.load(Ordering::Relaxed)
    }
}
