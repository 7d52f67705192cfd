//! Who is asking. A tunnel makes every request look local, so only a token earns trust.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use ghost_policy::{Role, Surface};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use crate::control::Asker;
use crate::control::devices::{Devices, Paired};
use crate::server::Services;
use crate::server::http::not_found;

/// Where an agent is acting from, such as `telegram`. Without it, nobody is taken to be watching.
const SURFACE_HEADER: &str = "ghost-surface";
/// Holds a paired browser's token. It counts only beside a header of the same name, which no other
/// site can make the browser send.
pub const DEVICE_COOKIE: &str = "ghost-device";

pub struct Tokens {
    bearers: [(Role, SecretString); 2],
    devices: Arc<Devices>,
}

impl Tokens {
    pub fn of(Services { config, devices, .. }: &Services) -> Result<Self> {
        let bearer = |role| config.home.token(role).map(|token| (role, token));
        Ok(Self { bearers: [bearer(Role::Owner)?, bearer(Role::Agent)?], devices: devices.clone() })
    }

    fn role(&self, headers: &HeaderMap) -> Option<Role> {
        let (scheme, offered) =
            headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let is_offered = |token: &SecretString| {
            bool::from(token.expose_secret().as_bytes().ct_eq(offered.trim().as_bytes()))
        };
        let (role, _) = self.bearers.iter().find(|(_, token)| is_offered(token))?;
        scheme.eq_ignore_ascii_case("bearer").then_some(*role)
    }

    async fn device(&self, headers: &HeaderMap) -> Result<Option<Paired>> {
        match cookie(headers, DEVICE_COOKIE).filter(|_| headers.contains_key(DEVICE_COOKIE)) {
            Some(token) => self.devices.identify(token).await,
            None => Ok(None),
        }
    }
}

/// Gives the handler an [`Asker`] and, for a device, a [`Paired`].
pub async fn identify(
    State(tokens): State<Arc<Tokens>>,
    mut request: Request,
    next: Next,
) -> Response {
    let role = match tokens.role(request.headers()) {
        Some(role) => role,
        None => match tokens.device(request.headers()).await {
            Ok(Some(device)) => {
                request.extensions_mut().insert(device);
                Role::Device
            }
            Ok(None) => return not_found().await,
            // A 404 would tell the page that it has been revoked.
            Err(_) => return StatusCode::SERVICE_UNAVAILABLE.into_response(),
        },
    };
    let surface = request.headers().get(SURFACE_HEADER).and_then(|name| name.to_str().ok());
    let surface = surface.map(Surface::named).unwrap_or_default();
    request.extensions_mut().insert(Asker { role, surface });
    next.run(request).await
}

pub fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let mut pairs = lines.flat_map(|line| line.split(';'));
    pairs.find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}
