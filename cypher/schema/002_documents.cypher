CREATE INDEX instrument_domain IF NOT EXISTS FOR (i:Instrument) ON (i.domain);
