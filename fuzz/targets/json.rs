#![no_main]

cep_planner_fuzz::target!(Json);
