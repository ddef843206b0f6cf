//! The `hullwright` command.

fn main() -> std::process::ExitCode {
    hullwright::command_line(std::env::args_os().collect()).into()
}
