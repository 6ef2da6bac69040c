# Most of a small source's time goes into the headers that it shares with its neighbours, and into their
# templates. So sources are compiled in units, which these functions write and list.

defineReplace(written_unit) {
    unit = $$OUT_PWD/units-$$TARGET/$$1
    lines = $$2
    !write_file($$unit, lines): error("Cannot write to $${OUT_PWD}.")
    return($$unit)
}

# unit_of(name, sources): one unit of them all, or nothing if there are none.
defineReplace(unit_of) {
    isEmpty(2): return()
    lines =
    for(source, 2): lines += "$${LITERAL_HASH}include \"$$source\""
    return($$written_unit($$1, $$lines))
}

# folder_units(folders): a unit for the C++ sources in each.
defineReplace(folder_units) {
    units =
    for(folder, 1): units += $$unit_of($$basename(folder).cpp, $$files($$absolute_path($$folder, $$_PRO_FILE_PWD_)/*.cpp))
    return($$units)
}

# job_units(back end, its header, extension): those that src/jobs.inl names, and one for what they share.
defineReplace(job_units) {
    jobs = $$cat($$FLO_SOURCE_DIR/src/jobs.inl, lines)
    jobs = $$find(jobs, ^FLO_JOB)
    isEmpty(jobs): return()
    head = "$${LITERAL_HASH}include \"$$2\"" "$${LITERAL_HASH}include \"shared_stages.hpp\""
    units = $$written_unit(shared_stages.$$3, $$head "FLO_SHARED_STAGES(, $$1)")
    names = $$replace(jobs, "^FLO_JOB.(\\w+),.*", \\1)
    for(name, $$list($$unique(names))) {
        own = $$find(jobs, "^FLO_JOB.$$name,")
        includes = $$replace(own, ".*, (\\w+), .*", "$${LITERAL_HASH}include \"flo/detail/\\1/job.hpp\"")
        instances = $$replace(own, ".*, (\\w+).$", "FLO_COMPILE_JOB($$1, \\1)")
        units += $$written_unit($${name}_jobs.$$3, $$head $$includes "$${LITERAL_HASH}include \"flo/detail/engine/start.hpp\"" "FLO_SHARED_STAGES(extern, $$1)" $$instances)
    }
    return($$units)
}
