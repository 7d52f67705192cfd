//! The HTTP server, and its limits.
//!
//! Through a tunnel, Twilio and a stranger have the same address, so nothing here shuts out an
//! address. What a stranger can hold is limited instead: a connection that the gateway is waiting
//! on has a slot in a [`PendingConnections`], where the newest pushes out the oldest.

mod pending;
mod rate_limit;
mod socket;
mod unauthorised;

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, DefaultBodyLimit, Request};
use axum::response::Response;
use futures_util::StreamExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use self::pending::{Connection, PendingConnections};
pub use self::rate_limit::RateLimit;
use self::socket::CountedStream;
use self::unauthorised::UnauthorisedLimit;
pub use self::unauthorised::{client_address, not_found};

/// Two media sockets, a follower and a page for each of 1000 calls, and both queues full.
const MAX_CONNECTIONS: usize = 6144;
/// In each queue. The callbacks of 200 calls that end at once pass through in moments.
const MAX_WAITING: usize = 512;
/// From a connection's opening to the end of its first request, and for each later body.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than proxies keep an idle connection, so that none is closed just as one reuses it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// The request line and headers, with room for a browser's cookies and a proxy's additions.
const MAX_HEAD_BYTES: usize = 32 * 1024;
/// For a route that sets no limit of its own.
const MAX_BODY_BYTES: usize = 64 * 1024;
/// Connections that the system holds until they are accepted. Past it, a client waits a second.
const BACKLOG: u32 = 4096;

struct HttpServer {
    routes: TowerToHyperService<Router>,
    arriving: Arc<PendingConnections>,
    idle: Arc<PendingConnections>,
    unauthorised: UnauthorisedLimit,
}

pub(super) async fn listen(host: &str, port: u16) -> io::Result<TcpListener> {
    let bind = |address: SocketAddr| {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let two programs share the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let mut result = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in tokio::net::lookup_host((host, port)).await? {
        result = result.or_else(|_| bind(address));
    }
    result
}

/// Serves until it is dropped, which closes every connection that was not upgraded.
pub(super) async fn serve(listener: TcpListener, router: Router, trust_proxy: bool) {
    let capacity = capacity();
    let slots = MAX_WAITING.min(capacity / 4);
    let server = Arc::new(HttpServer {
        routes: TowerToHyperService::new(router.layer(DefaultBodyLimit::max(MAX_BODY_BYTES))),
        arriving: PendingConnections::new(slots, REQUEST_TIMEOUT),
        idle: PendingConnections::new(slots, IDLE_TIMEOUT),
        unauthorised: UnauthorisedLimit::new(trust_proxy),
    });
    let (permits, mut connections) = (Arc::new(Semaphore::new(capacity)), JoinSet::new());
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // Out of files, perhaps, and trying again at once would spin.
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        match Arc::clone(&permits).try_acquire_owned() {
            Ok(permit) => {
                connections.spawn(
                    Arc::clone(&server).serve_connection(CountedStream::new(stream, permit), peer),
                );
            }
            Err(_) => socket::turn_away(stream),
        }
        // Those who are in already must be read before a flood can push them out.
        tokio::task::yield_now().await;
    }
}

impl HttpServer {
    async fn serve_connection(self: Arc<Self>, socket: CountedStream, peer: SocketAddr) {
        let connection = Arc::new(Connection::default());
        connection.wait_in(&self.arriving);
        let service = service_fn(|request| self.answer(request, peer, &connection));
        let serving = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE_TIMEOUT)
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(socket), service)
            .with_upgrades();
        tokio::select! {
            biased;
            _ = serving => {}
            () = connection.evicted() => {}
        }
    }

    async fn answer(
        &self,
        request: Request<Incoming>,
        peer: SocketAddr,
        connection: &Arc<Connection>,
    ) -> Result<Response, Infallible> {
        let client = self.unauthorised.client(request.headers(), peer);
        let mut request = request.map(|body| {
            if body.is_end_stream() {
                connection.admit();
                return Body::empty();
            }
            connection.wait_in(&self.arriving);
            let connection = Arc::clone(connection);
            let at_its_end = futures_util::stream::poll_fn(move |_| {
                connection.admit();
                Poll::Ready(None)
            });
            Body::from_stream(Body::new(body).into_data_stream().chain(at_its_end))
        });
        request.extensions_mut().insert(ConnectInfo(peer));
        let response = self.unauthorised.count(client, self.routes.call(request).await?);
        match response.body().size_hint().exact() {
            Some(_) => connection.wait_in(&self.idle),
            // A stream of events, which lasts as long as its call.
            None => connection.admit(),
        }
        Ok(response)
    }
}

/// Many systems allow a process 256 or 1024 open files until it asks for more.
fn capacity() -> usize {
    // As many again for the database, and for connections to Twilio and the providers.
    let wanted = 2 * MAX_CONNECTIONS as u64;
    let allowed = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted);
    let capacity = MAX_CONNECTIONS.min((allowed - allowed / 4) as usize);
    if capacity < MAX_CONNECTIONS {
        tracing::debug!("the open-file limit of {allowed} leaves room for {capacity} connections");
    }
    capacity
}
