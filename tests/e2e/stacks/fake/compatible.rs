//! A self-hosted server with OpenAI's two audio routes.

use std::collections::BTreeMap;

use axum::body::Body;
use axum::extract::{Multipart, State};
use axum::http::Uri;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use ghost_speech::Audio;
use serde_json::{Value, json};

use super::{Fake, Trouble, refusal};

const GROQ_MODEL: &str = "whisper-large-v3-turbo";

pub fn routes() -> Router<Fake> {
    Router::new()
        .route("/v1/audio/transcriptions", post(transcription))
        .route("/inference", post(transcription))
        .route("/v1/audio/speech", post(speech))
        .route("/v1/models", get(models))
}

async fn models(State(fake): State<Fake>) -> Response {
    if !fake.strikes(Trouble::Groq) {
        return refusal(404, "not_found");
    }
    let ids = ["llama-3.1-8b-instant", "whisper-large-v3", GROQ_MODEL];
    Json(json!({ "data": ids.map(|id| json!({ "id": id })) })).into_response()
}

pub async fn speech(State(fake): State<Fake>, Json(request): Json<Value>) -> Response {
    if fake.strikes(Trouble::SpeechRetired) {
        return refusal(404, "model_not_found");
    }
    fake.require_only(&request, &["model", "input", "voice", "response_format"]);
    fake.require(request["voice"].is_string(), "speech without a voice");
    fake.require(request["model"].as_str().unwrap().contains("tts"), "speech by the wrong model");
    fake.require(request["response_format"] == "wav", "speech would come as MP3");
    let mut wav = fake.synthesise(request["input"].as_str().unwrap(), 24_000).await.to_wav();
    // It is streamed, so its header has no length, and its chunks may split a sample.
    wav[4..8].fill(0xff);
    wav[40..44].fill(0xff);
    let chunks: Vec<_> = wav.chunks(4001).map(|it| std::io::Result::Ok(it.to_vec())).collect();
    Body::from_stream(futures_util::stream::iter(chunks)).into_response()
}

async fn transcription(State(fake): State<Fake>, uri: Uri, mut form: Multipart) -> Response {
    let (mut fields, mut file) = (BTreeMap::new(), None);
    while let Some(field) = form.next_field().await.unwrap() {
        let name = field.name().unwrap().to_owned();
        if name == "file" {
            fake.require(field.file_name().is_some_and(|it| it.ends_with(".wav")), "no .wav name");
            file = Audio::from_wav(&field.bytes().await.unwrap()).ok();
        } else {
            fields.insert(name, field.text().await.unwrap());
        }
    }
    fake.require_only(&json!(fields), &["model", "response_format", "language", "prompt"]);
    let model = if fake.strikes(Trouble::Groq) { GROQ_MODEL } else { "whisper-1" };
    if fields["model"] != model || (uri == "/inference") != fake.strikes(Trouble::WhisperCpp) {
        return refusal(404, "not_found");
    }
    fake.record().language = fields["language"].clone();
    let prompt = fields.get("prompt").into_iter().flat_map(|prompt| prompt.split(", "));
    fake.record().vocabulary = prompt.map(str::to_owned).collect();
    let audio = file.unwrap();
    fake.record().audio += audio.duration();

    if fake.strikes(Trouble::Drop) {
        let broken = [Ok("{\"te"), Err(std::io::Error::other("dropped"))];
        Body::from_stream(futures_util::stream::iter(broken)).into_response()
    } else if fake.strikes(Trouble::Expire) {
        refusal(408, "timeout")
    } else if fake.strikes(Trouble::Stall) {
        std::future::pending().await
    } else {
        let text = fake.transcribe(&audio);
        let text = if text.is_empty() { "[BLANK_AUDIO]" } else { &text };
        let words = fake.words(text, |word, it| json!({ "word": word, "probability": it }));
        Json(json!({ "text": format!(" {text}\n"), "segments": [{ "words": words }] }))
            .into_response()
    }
}
