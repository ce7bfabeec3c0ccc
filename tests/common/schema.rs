//! Holds what the planner and the runtime write against the published schemas.

use cep_planner::schema::Schema;
use serde_json::Value;

#[track_caller]
pub fn fitting(schema: Schema, file: Value) -> Value {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:schema", schema.json()).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    if let Err(error) = schemas.validate(&file, index) {
        panic!("the file does not fit the schema {schema:?}: {error:#}");
    }
    file
}
