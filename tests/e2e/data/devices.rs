//! Paired browsers at the API. The tests of the home page spend a pairing link.

use reqwest::{Method, RequestBuilder};
use rusqlite::params;
use sha2::{Digest, Sha256};

use super::{database, is_on_disk};
use crate::support::{Ghost, PATIENCE, apply, paused};

const TOKEN: &str = "a-device-token";

fn as_device(ghost: &Ghost, method: Method, path: &str) -> RequestBuilder {
    let request = ghost.http().request(method, ghost.url(path));
    request.header("cookie", format!("other=1; ghost-device={TOKEN}"))
}

async fn status(ghost: &Ghost, method: Method, path: &str) -> u16 {
    let request = as_device(ghost, method, path).header("ghost-device", "1");
    request.send().await.unwrap().status().as_u16()
}

#[apply(paused!)]
async fn a_device_acts_as_the_owner_pairs_no_other_and_is_shut_out_at_once() {
    let mut ghost = Ghost::new();
    ghost.serve().await;
    let link = ghost.json(&["pair"]).await["link"].as_str().unwrap().to_owned();
    assert!(!is_on_disk(&ghost, link.split_once("/#pair=").unwrap().1));
    let row = params![Sha256::digest(TOKEN).to_vec()];
    database(&ghost).execute("INSERT INTO devices VALUES ('ab12', 'Phone', ?, 0, 0)", row).unwrap();
    assert_eq!(ghost.json(&["devices"]).await["devices"][0]["name"], "Phone");

    let cookie_alone = as_device(&ghost, Method::GET, "/v1/calls").send().await.unwrap();
    assert_eq!(cookie_alone.status(), 404);
    assert_eq!(status(&ghost, Method::DELETE, "/v1/calls").await, 200);
    for path in ["/v1/devices", "/v1/gateway/stop"] {
        assert_eq!(status(&ghost, Method::POST, path).await, 403, "{path}");
    }
    let by_agent = ghost.http().get(ghost.url("/v1/devices")).bearer_auth(ghost.token("agent"));
    assert_eq!(by_agent.send().await.unwrap().status(), 403);

    ghost.json(&["start", "room", "ask about my bill", "--detach"]).await;
    let events = as_device(&ghost, Method::GET, "/v1/calls/current/events");
    let events = events.header("ghost-device", "1").send().await.unwrap();
    assert!(ghost.refusal(&["devices", "--revoke", "ffff"]).await.contains("no such device"));
    ghost.json(&["devices", "--revoke", "AB12"]).await;
    let followed = tokio::time::timeout(PATIENCE, events.text()).await.unwrap().unwrap();
    assert!(followed.contains("started") && !followed.contains("summary"), "{followed}");
    assert_eq!(status(&ghost, Method::GET, "/v1/calls").await, 404);
}
