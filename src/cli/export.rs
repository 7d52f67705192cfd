//! `ghost export`: one call as a document, from the gateway if one runs and else from the store.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use reqwest::Method;
use serde::Serialize;

use super::Output;
use crate::client::{Client, offline, reply_to};
use crate::config::Home;
use crate::control::commands::Which;
use crate::control::export::{self, Export, Format, Options};
use crate::control::{Answer, CURRENT, Reply};
use crate::store::CallId;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ghost export                         The last call, as Markdown
  ghost export --output dinner.ics     What was booked, for a calendar")]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// [default: by the file's extension, else md]
    #[arg(long, short, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Written {
    session_id: CallId,
    format: Format,
    path: String,
}

impl Answer for Written {
    fn words(&self) -> String {
        crate::text::inert(&format!("Wrote {}.", self.path))
    }
}

pub async fn run(args: Args, home: &Home, out: &Output) -> Result<bool> {
    let id = args.which.id()?;
    let output = args.output.filter(|path| path != Path::new("-"));
    let format = args.format.map_or_else(|| format_of(output.as_deref()), Ok)?;
    let mut reply = fetch(home, id.as_ref(), format).await?;
    if !reply.is_ok() {
        return Ok(out.reply(&reply));
    }
    let Export { session_id, format, content } = reply.answer()?;
    let Some(path) = output else {
        // Printing puts the last line feed back.
        content.strip_suffix('\n').unwrap_or(&content).clone_into(&mut reply.text);
        return Ok(out.reply(&reply));
    };
    write(&path, &content, args.force)?;
    Ok(out.reply(&Reply::of(&Written { session_id, format, path: path.display().to_string() })))
}

async fn fetch(home: &Home, id: Option<&CallId>, format: Format) -> Result<Reply> {
    if let Some(client) = Client::connect(home).await? {
        let path = format!("calls/{}/export", id.map_or(CURRENT, CallId::as_str));
        return reply_to(client.request(Method::GET, &path).query(&Options { format })).await;
    }
    let (store, call) = offline::find(home, id).await?;
    Ok(Reply::of(&export::export(&store, &call, format).await?))
}

fn format_of(output: Option<&Path>) -> Result<Format> {
    let Some(extension) = output.and_then(Path::extension) else { return Ok(Format::Md) };
    Format::from_str(&extension.to_string_lossy(), true)
        .ok()
        .context("The file's name does not tell the format. Add --format md, json, vtt or ics.")
}

pub fn write(path: &Path, content: &str, force: bool) -> Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Nothing is lost by writing to a device, a pipe or an empty file such as `mktemp` makes.
    let may_exist = force || std::fs::metadata(path).is_ok_and(|it| it.len() == 0 || !it.is_file());
    let file = options.write(true).create(true).truncate(true).create_new(!may_exist).open(path);
    match file.and_then(|mut file| file.write_all(content.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{} exists. Choose another name, or add --force to replace it.", path.display())
        }
        other => other.with_context(|| format!("Cannot write {}", path.display())),
    }
}
