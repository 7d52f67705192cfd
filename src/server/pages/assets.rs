//! The page's files, embedded. They are the same for every call and hold nothing private.

use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::server::http::not_found;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "agenda.js",
    "audio.js",
    "base.css",
    "captions.js",
    "connection.js",
    "controls.js",
    "copilot.js",
    "dom.js",
    "follow-up.js",
    "format.js",
    "icon.svg",
    "keypad.js",
    "main.js",
    "page.css",
    "signal.js",
    "summary.js",
    "wake-lock.js",
    "worklet.js"
];

pub async fn page() -> Response {
    respond("text/html; charset=utf-8", include_str!("assets/page.html"))
}

pub async fn file(Path(wanted): Path<String>) -> Response {
    let Some((name, text)) = FILES.iter().find(|(name, _)| *name == wanted) else {
        return not_found().await;
    };
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    respond(kind, text)
}

fn respond(kind: &'static str, body: &'static str) -> Response {
    let headers = [
        ("content-security-policy", POLICY),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
        ("x-robots-tag", "noindex"),
        ("cross-origin-opener-policy", "same-origin"),
        ("permissions-policy", "microphone=(self), camera=(), geolocation=()"),
        ("cache-control", "no-store"),
    ];
    ([(header::CONTENT_TYPE, kind)], headers, body).into_response()
}
