//! The chat command and the tools. A chat's text or a tool's arguments become an [`Intent`], which
//! is carried out as any other request is.

pub mod chat;
mod message;
mod model;
mod secrets;
pub mod ticker;
pub mod tools;

use std::sync::Arc;

use anyhow::{Result, bail};
use ghost_copilot::call::State;
use ghost_policy::{Forbidden, Role, Surface};
use serde::{Deserialize, Serialize};

pub use self::message::{Intent, Message};
pub use self::secrets::Secrets;
use super::actions::Actions;
use super::handoff::Handoffs;
use super::memory::{self, Lookup, MemoryService};
use super::start::Starter;
use super::{Action, Asker, CallRequest, Done, Reply, queries, request};
use crate::calls::{Registry, Start};
use crate::config::Home;
use crate::store::Store;

/// Carries out the messages of the Hermes plugin and of `ghost mcp`.
pub struct Agents {
    pub home: Home,
    pub store: Store,
    pub registry: Arc<Registry>,
    pub starter: Arc<Starter>,
    pub actions: Arc<Actions>,
    pub handoffs: Arc<Handoffs>,
    pub memories: Arc<MemoryService>,
}

/// A refusal that its sender acts on.
#[derive(Serialize, Deserialize)]
pub struct Refused {
    pub reason: Reason,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Unattended,
    NoSuchCall,
}

impl Agents {
    /// The reply, as its reader may be shown it.
    pub async fn answer(&self, surface: Surface, message: &Message) -> Result<Reply> {
        let intent = match message.intent() {
            Ok(intent) => intent,
            Err(answer) => return Ok(answer),
        };
        // A tool is a model's, whichever token it came with.
        let asker = Asker { role: message.role(), surface };
        let mut reply = self.carry_out(asker, intent, message).await.unwrap_or_else(refusal);
        match (message, reply.answer().ok()) {
            (Message::Tool { .. }, Some(Done { session_id, .. })) => {
                let call = self.registry.require(Some(&session_id)).await?;
                reply = tools::for_model(reply, &call.journal.read(<[_]>::to_vec));
            }
            (Message::Chat { in_group, .. }, _) => {
                if !in_group && let Some(due) = self.memories.due_in_chat().await {
                    reply.text = format!("{}\n\n{due}", reply.text);
                }
                reply.text = chat::harmless(&reply.text);
            }
            _ => {}
        }
        Ok(reply)
    }

    async fn carry_out(&self, asker: Asker, intent: Intent, message: &Message) -> Result<Reply> {
        let can_post = message.can_post();
        let start = async |request: Start| {
            // A page has the powers of whoever made its link, and anyone in a group may open that.
            let limited = Asker { role: Role::Agent, surface: Surface::Attended };
            let asker = if message.is_in_group() { limited } else { asker };
            let started = self.starter.start(asker, &request).await?;
            Ok(model::offer(&self.home, message, ticker::offer(&started, can_post)))
        };
        match intent {
            Intent::Start(request) => start(request).await,
            Intent::StartTyped(words) => {
                start(request::from_words(Some(&self.store), &words).await).await
            }
            Intent::Memory(memory::MemoryRequest::Read(
                Lookup::Contacts { .. } | Lookup::Contact { .. } | Lookup::Facts { .. },
            )) if message.is_in_group() => {
                bail!("Everyone here would see that. Ask for it in a private chat.")
            }
            Intent::Memory(request) => self.memories.answer(asker.role, request).await,
            Intent::Call(_, CallRequest::Act(Action::Link)) if message.is_in_group() => {
                bail!("Anyone here could open that link. Ask for it in a private chat.")
            }
            Intent::Call(id, CallRequest::Read(query)) => {
                queries::read(&self.store, &self.registry.require(id.as_ref()).await?, &query).await
            }
            Intent::Call(id, CallRequest::Act(action)) => {
                self.actions.act(asker, id.as_ref(), action).await
            }
            Intent::Follow(id) => {
                let call = self.registry.require(id.as_ref()).await?;
                let status = queries::status(&self.store, &call).await?;
                let is_over = status.state == State::Ended;
                Ok(if is_over { Reply::of(&status) } else { ticker::offer(&status, can_post) })
            }
            Intent::Ticker(id, cursor) => {
                let call = self.registry.require(Some(&id)).await?;
                Ok(Reply::of(&ticker::next(&call, cursor).await?))
            }
            Intent::HandOff { id, again, answer } => {
                let call = self.registry.require(id.as_ref()).await?;
                Ok(Reply::of(&self.handoffs.in_chat(&call, again, answer).await?))
            }
            Intent::AttendHandOff(id, answer) => {
                // A call that has been forgotten takes Hermes' answer with it.
                self.registry.require(Some(&id)).await?;
                Ok(Reply::of(&self.handoffs.attend(&id, answer).await?))
            }
            Intent::Shell(words) => chat::shell(&self.home, &words).await,
        }
    }
}

/// The reply to an error, with a `reason` where the sender acts on it.
pub fn refusal(error: anyhow::Error) -> Reply {
    let reason = match error.downcast_ref() {
        Some(Forbidden::Unattended(_)) => Reason::Unattended,
        _ if error.is::<crate::store::NoSuchCall>() => Reason::NoSuchCall,
        _ => return error.into(),
    };
    Reply::from(error).with(&Refused { reason })
}
