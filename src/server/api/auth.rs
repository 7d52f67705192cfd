//! Who is asking. A tunnel makes every request look local, so only a token earns trust.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use ghost_policy::{Role, Surface};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use crate::config::Home;
use crate::control::Asker;
use crate::server::http::not_found;

/// Where an agent is acting from, such as `telegram`. Without it, nobody is taken to be watching.
const SURFACE_HEADER: &str = "ghost-surface";

pub struct Tokens([(Role, SecretString); 2]);

impl Tokens {
    pub fn of(home: &Home) -> Result<Self> {
        Ok(Self([(Role::Owner, home.token(Role::Owner)?), (Role::Agent, home.token(Role::Agent)?)]))
    }

    fn role(&self, headers: &HeaderMap) -> Option<Role> {
        let (scheme, offered) =
            headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let is_offered = |token: &SecretString| {
            bool::from(token.expose_secret().as_bytes().ct_eq(offered.trim().as_bytes()))
        };
        let (role, _) = self.0.iter().find(|(_, token)| is_offered(token))?;
        scheme.eq_ignore_ascii_case("bearer").then_some(*role)
    }
}

pub async fn identify(
    State(tokens): State<Arc<Tokens>>,
    mut request: Request,
    next: Next,
) -> Response {
    let Some(role) = tokens.role(request.headers()) else { return not_found().await };
    let surface = request.headers().get(SURFACE_HEADER).and_then(|name| name.to_str().ok());
    let surface = surface.map(Surface::named).unwrap_or_default();
    request.extensions_mut().insert(Asker { role, surface });
    next.run(request).await
}
