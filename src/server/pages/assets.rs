//! The pages' files, embedded. They are the same for everyone and hold nothing private.

use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::server::http::not_found;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";
const HTML: &str = "text/html; charset=utf-8";

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("assets/", $name)))),*] };
}

const FILES: &[(&str, &[u8])] = embed![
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
    "hints.js",
    "icon.svg",
    "keypad.js",
    "main.js",
    "page.css",
    "signal.js",
    "summary.js",
    "wake-lock.js",
    "worklet.js",
    "home/api.js",
    "home/call.js",
    "home/calls.js",
    "home/contacts.js",
    "home/correct.js",
    "home/facts.js",
    "home/home.css",
    "home/icon-192.png",
    "home/icon-512.png",
    "home/live.js",
    "home/main.js",
    "home/manifest.json",
    "home/new-call.js",
    "home/pair.js",
    "home/parts.js",
    "home/today.js",
    "home/todo.js",
    "home/you.js"
];

pub async fn page() -> Response {
    respond(HTML, include_bytes!("assets/page.html"))
}

pub async fn home() -> Response {
    respond(HTML, include_bytes!("assets/home/home.html"))
}

pub async fn file(Path(wanted): Path<String>) -> Response {
    let Some((name, content)) = FILES.iter().find(|(name, _)| *name == wanted) else {
        return not_found().await;
    };
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("json") => "application/manifest+json",
        Some("png") => "image/png",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    respond(kind, content)
}

fn respond(kind: &'static str, body: &'static [u8]) -> Response {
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
