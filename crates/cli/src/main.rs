//! The `tagwright` command.

fn main() -> std::process::ExitCode {
    tagwright::run(std::env::args_os()).into()
}
