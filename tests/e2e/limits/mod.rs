//! A gateway that is asked too much refuses, and its call goes on.

use std::net::SocketAddr;

use futures_util::future::join_all;
use reqwest::StatusCode;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::support::{PATIENCE, Rig, apply, paused};

/// More than may wait at once, and within the 1024 files that a test may be limited to.
const FLOOD: usize = 600;
const MAX_WAITING: usize = 512;

/// A connection that sends this, and then nothing.
async fn stalled(address: SocketAddr, opening: &str) -> TcpStream {
    let mut socket = TcpStream::connect(address).await.unwrap();
    let _ = socket.write_all(opening.as_bytes()).await;
    socket
}

/// All that the gateway sends before it closes the connection.
async fn until_closed(socket: &mut TcpStream) -> String {
    let mut answer = Vec::new();
    let _reset =
        timeout(PATIENCE, socket.read_to_end(&mut answer)).await.expect("it was left open");
    String::from_utf8_lossy(&answer).into_owned()
}

#[apply(paused!)]
async fn floods_from_the_tunnels_own_address_are_refused_and_the_call_goes_on() {
    let rig = Rig::new().await;
    let (ghost, address) = (&rig.ghost, rig.ghost.address().unwrap());

    // Whole requests, so that only being pushed out can close these within the test's patience.
    let mut idle = Vec::new();
    for _ in 0..FLOOD {
        let mut socket = stalled(address, "GET /healthz HTTP/1.1\r\nhost: x\r\n\r\n").await;
        assert_ne!(socket.read(&mut [0; 512]).await.unwrap(), 0);
        idle.push(socket);
    }
    join_all(idle[..FLOOD - MAX_WAITING].iter_mut().map(until_closed)).await;
    drop(idle);

    let openings = [
        "",
        "GET /healthz HTTP/1.1\r\nhost: x\r\nx-slow: ",
        "POST /twilio/incoming HTTP/1.1\r\nhost: x\r\ncontent-length: 900\r\n\r\nCallSid=",
    ];
    let mut slow = Vec::new();
    for opening in openings.iter().cycle().take(FLOOD) {
        slow.push(stalled(address, opening).await);
    }
    let http = ghost.http();
    let forge = async || {
        let request = http.post(ghost.url("/twilio/incoming")).header("x-twilio-signature", "AAAA");
        request.body("CallSid=CA0").send().await.unwrap().status()
    };
    assert_eq!(forge().await, StatusCode::NOT_FOUND);
    timeout(PATIENCE, async { while forge().await != StatusCode::TOO_MANY_REQUESTS {} })
        .await
        .unwrap();

    // Signed webhooks, media sockets and the owner's commands, all while the forgeries go on.
    let call = async {
        let line = rig.connect("book a table Friday 8pm").await;
        rig.say(&line.them, "I am sorry, we only have Saturday.").await;
        line
    };
    let forging = async {
        loop {
            assert!(matches!(forge().await.as_u16(), 404 | 429));
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
    };
    let line = tokio::select! { line = call => line, () = forging => unreachable!() };

    let follower =
        http.get(ghost.url("/v1/calls/current/events")).bearer_auth(ghost.token("owner"));
    let follower = follower.send().await.unwrap();
    slow.push(stalled(address, "").await);
    join_all(slow.iter_mut().map(until_closed)).await;

    let long_head = format!("GET /healthz HTTP/1.1\r\nx-long: {}", "a".repeat(32 * 1024));
    let answer = until_closed(&mut stalled(address, &long_head[..32 * 1024]).await).await;
    assert!(answer.starts_with("HTTP/1.1 431"), "{answer}");
    let large = http.post(ghost.url("/v1/calls")).bearer_auth(ghost.token("owner"));
    let refused = large.body(vec![b' '; 256 * 1024 + 1]).send().await.unwrap();
    assert!(refused.text().await.unwrap().contains("256 kB"));

    // The media sockets and the follower have outlasted the time that a silent connection gets.
    rig.say(&line.them, "Would you like me to book that for you?").await;
    line.them.hang_up();
    assert_eq!(rig.finish().await["end_reason"], "they_hung_up");
    assert!(follower.text().await.unwrap().contains(r#""type":"summary""#));
}
