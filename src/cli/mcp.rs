//! `ghost mcp`: the tools over standard input and output.

use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::client::relay;
use crate::config::{Home, NAMES, Settings};
use crate::control::Reply;
use crate::control::agents::{Message, Reason, Refused, tools};

struct Server {
    home: Home,
    tools: Vec<Tool>,
}

pub async fn run(home: &Home) -> Result<bool> {
    let described = |tool: tools::Tool| {
        Tool::new(tool.name, tool.description, tool.parameters)
            .with_annotations(ToolAnnotations::new().read_only(tool.read_only))
    };
    let tools = tools::catalogue()?.into_iter().map(described).collect();
    match (Server { home: home.clone(), tools }).serve(rmcp::transport::stdio()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        session => {
            session.context("`ghost mcp` is for an MCP client to run")?.waiting().await?;
        }
    }
    Ok(true)
}

impl Server {
    async fn call(&self, name: String, arguments: Value) -> Result<Reply> {
        // MCP does not say who is calling, so only the user's word can make its surface an attended
        // one. That is read at each call, so that turning a setting off holds at once.
        let settings = || Settings::load(&self.home);
        let gate = match name.as_str() {
            tools::START => {
                Some((settings()?.mcp_allow_dial, NAMES.mcp_allow_dial, "Placing a phone call"))
            }
            tools::INTERVENE => {
                let deed = "Speaking to the other party";
                Some((settings()?.mcp_allow_intervene, NAMES.mcp_allow_intervene, deed))
            }
            _ => None,
        };
        let surface = if matches!(gate, Some((true, ..))) { "mcp_allowed" } else { "mcp" };
        let message = Message::Tool { name, arguments, can_post: false };
        let mut reply = relay::deliver(&self.home, &message, surface).await;
        if let Some((_, setting, deed)) = gate
            && let Ok(Refused { reason: Reason::Unattended }) = reply.answer()
        {
            reply.text = format!(
                "{deed} through MCP is off. The user can turn it on with `{setting} = true` in \
                 Ghost's config.toml."
            );
        }
        Ok(reply)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("ghost-call", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default().into();
        let reply = self.call(request.name.into(), arguments).await.unwrap_or_else(Reply::from);
        let result = if reply.is_ok() { CallToolResult::success } else { CallToolResult::error };
        Ok(result(vec![ContentBlock::text(reply.to_json().to_string())]).into())
    }
}
