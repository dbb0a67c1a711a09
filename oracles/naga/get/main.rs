//! `naga INPUT OUTPUT` translates between SPIR-V and WGSL, by the files' extensions, with the library's default options.
//! Debian packages naga's library without its program, whose command line this follows.

use naga::{back, front, valid};
use std::{env, error::Error, fs, process::ExitCode};

fn translate(input: &str, output: &str) -> Result<(), Box<dyn Error>> {
    let module = if input.ends_with(".wgsl") {
        let source = fs::read_to_string(input)?;
        front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?
    } else {
        front::spv::parse_u8_slice(&fs::read(input)?, &Default::default())?
    };
    let info = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all()).validate(&module)?;
    if output.ends_with(".wgsl") {
        fs::write(output, back::wgsl::write_string(&module, &info, back::wgsl::WriterFlags::empty())?)?;
    } else {
        let words = back::spv::write_vec(&module, &info, &Default::default(), None)?;
        fs::write(output, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())?;
    }
    Ok(())
}

fn main() -> ExitCode {
    match &env::args().skip(1).collect::<Vec<String>>()[..] {
        [flag] if flag == "--version" => println!("{}", env!("NAGA_VERSION")),
        [input, output] => {
            if let Err(error) = translate(input, output) {
                let causes = std::iter::successors(Some(error.as_ref()), |&cause| cause.source());
                eprintln!("{}", causes.map(ToString::to_string).collect::<Vec<String>>().join(": "));
                return ExitCode::FAILURE;
            }
        }
        _ => {
            eprintln!("usage: naga INPUT OUTPUT");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
