# job_sources(back end, its header, extension): writes a source for each job of src/jobs.inl, and lists them.
defineReplace(job_sources) {
    lines = $$cat($$FLO_SOURCE_DIR/src/jobs.inl, lines)
    jobs = $$find(lines, ^FLO_JOB)
    sources =
    for(job, jobs) {
        folder = $$replace(job, "^FLO_JOB.(\\w+),.*", \\1)
        options = $$replace(job, ".*, (\\w+).$", \\1)
        text = $$cat($$FLO_SOURCE_DIR/src/job.cpp.in, lines)
        text = $$replace(text, @folder@, $$folder)
        text = $$replace(text, @options@, $$options)
        text = $$replace(text, @backend@, $$1)
        text = $$replace(text, @backend_header@, $$2)
        source = $$OUT_PWD/jobs/$${folder}.$$3
        !write_file($$source, text): error("Cannot write to $${OUT_PWD}.")
        sources += $$source
    }
    return($$sources)
}
