//! `ghost completions`: a script for the shell.

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, Output};
use crate::control::Reply;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ghost completions bash > ~/.local/share/bash-completion/completions/ghost
  ghost completions fish > ~/.config/fish/completions/ghost.fish")]
pub struct Args {
    #[arg(value_enum, ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, out: &Output) -> Result<bool> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "ghost", &mut script);
    Ok(out.reply(&Reply::said(String::from_utf8(script)?.trim_end())))
}
