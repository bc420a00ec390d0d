--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: alembic_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: batch_solvers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batch_solvers (
    batch_id bigint NOT NULL,
    solver_id bigint NOT NULL
);


--
-- Name: batches; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batches (
    id bigint NOT NULL,
    name text,
    queue text NOT NULL,
    priority bigint NOT NULL,
    time_limit double precision NOT NULL,
    memory_limit bigint,
    target bigint,
    sources bigint NOT NULL,
    runs bigint NOT NULL,
    version text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    submitted_at timestamp with time zone,
    stop_at timestamp with time zone,
    finished_at timestamp with time zone,
    uid text,
    request json,
    clock text DEFAULT 'wall'::text NOT NULL,
    stopped_by text,
    backlog json,
    backlog_runs bigint DEFAULT '0'::bigint NOT NULL,
    slots json DEFAULT '1'::json NOT NULL
);


--
-- Name: batches_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.batches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: batches_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.batches_id_seq OWNED BY public.batches.id;


--
-- Name: identity; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.identity (
    token text NOT NULL
);


--
-- Name: improvements; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.improvements (
    id bigint NOT NULL,
    run_id bigint NOT NULL,
    seconds double precision NOT NULL,
    length bigint,
    lower_bound bigint,
    lease bigint
);


--
-- Name: improvements_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.improvements_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: improvements_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.improvements_id_seq OWNED BY public.improvements.id;


--
-- Name: parts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.parts (
    id bigint NOT NULL,
    batch_id bigint NOT NULL,
    run_id bigint NOT NULL,
    kind text NOT NULL,
    attempts bigint DEFAULT '0'::bigint NOT NULL,
    lease bigint,
    lease_expires_at timestamp with time zone,
    worker_id bigint,
    began double precision,
    cpu_seconds double precision,
    work text NOT NULL
);


--
-- Name: parts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.parts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: parts_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.parts_id_seq OWNED BY public.parts.id;


--
-- Name: puzzles; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.puzzles (
    id bigint NOT NULL,
    digest text NOT NULL,
    family text NOT NULL,
    size text NOT NULL,
    goal text NOT NULL,
    content text NOT NULL
);


--
-- Name: puzzles_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.puzzles_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: puzzles_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.puzzles_id_seq OWNED BY public.puzzles.id;


--
-- Name: runs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.runs (
    id bigint NOT NULL,
    batch_id bigint NOT NULL,
    "position" bigint NOT NULL,
    source_id bigint NOT NULL,
    puzzle_id bigint NOT NULL,
    solver_id bigint NOT NULL,
    seed bigint NOT NULL,
    status text NOT NULL,
    attempts bigint NOT NULL,
    lease bigint,
    lease_expires_at timestamp with time zone,
    worker_id bigint,
    finished_at timestamp with time zone,
    reused_from bigint,
    complete boolean,
    length bigint,
    optimal boolean,
    lower_bound bigint,
    expanded bigint,
    generated bigint,
    solve_seconds double precision,
    cpu_seconds double precision,
    peak_memory_bytes bigint,
    error text,
    details text,
    moves text,
    stopped_by text,
    memory_share bigint,
    earlier_workers text
);


--
-- Name: solvers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.solvers (
    id bigint NOT NULL,
    digest text NOT NULL,
    family text NOT NULL,
    name text NOT NULL,
    params text NOT NULL,
    spec text NOT NULL,
    version text NOT NULL,
    randomised boolean NOT NULL,
    plugin boolean NOT NULL
);


--
-- Name: sources; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sources (
    id bigint NOT NULL,
    batch_id bigint NOT NULL,
    puzzle_id bigint NOT NULL,
    path text NOT NULL,
    number bigint NOT NULL,
    name text,
    format text NOT NULL,
    labels text NOT NULL,
    warnings text
);


--
-- Name: workers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.workers (
    id bigint NOT NULL,
    name text NOT NULL,
    host text NOT NULL,
    processor text NOT NULL,
    version text NOT NULL,
    slots bigint NOT NULL,
    queues json NOT NULL,
    plugins json NOT NULL,
    started_at timestamp with time zone NOT NULL,
    alive_until timestamp with time zone NOT NULL,
    tables json DEFAULT '[]'::json NOT NULL
);


--
-- Name: results; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.results AS
 SELECT runs.id AS run,
    runs.batch_id AS batch,
    batches.name AS batch_name,
    sources.path AS source,
    sources.number AS source_index,
    sources.name,
    puzzles.digest AS puzzle,
    puzzles.family,
    puzzles.size,
    puzzles.goal,
    solvers.name AS solver,
    solvers.params,
    solvers.spec,
    solvers.version AS solver_version,
        CASE
            WHEN solvers.randomised THEN runs.seed
            ELSE NULL::bigint
        END AS seed,
    runs.status,
    runs.length,
    runs.optimal,
    runs.lower_bound,
    runs.expanded,
    runs.generated,
    runs.solve_seconds,
    runs.cpu_seconds,
    runs.peak_memory_bytes,
    workers.name AS worker,
    workers.host,
    workers.processor,
    COALESCE(workers.version, batches.version) AS version,
    runs.attempts,
    (runs.reused_from IS NOT NULL) AS reused,
    COALESCE(runs.reused_from, runs.id) AS original,
    batches.submitted_at,
    runs.finished_at,
    runs.error,
        CASE
            WHEN (batches.time_limit < ('100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000'::numeric)::double precision) THEN batches.time_limit
            ELSE NULL::double precision
        END AS time_limit,
    COALESCE(batches.memory_limit, runs.memory_share) AS memory_limit,
    runs.stopped_by,
        CASE
            WHEN (replace(runs.earlier_workers, workers.name, ''::text) = runs.earlier_workers) THEN ((runs.earlier_workers || ' '::text) || workers.name)
            ELSE COALESCE(runs.earlier_workers, workers.name)
        END AS workers,
    batches.clock
   FROM (((((public.runs
     JOIN public.batches ON ((batches.id = runs.batch_id)))
     JOIN public.sources ON ((sources.id = runs.source_id)))
     JOIN public.puzzles ON ((puzzles.id = runs.puzzle_id)))
     JOIN public.solvers ON ((solvers.id = runs.solver_id)))
     LEFT JOIN public.workers ON ((workers.id = runs.worker_id)))
  WHERE (batches.submitted_at IS NOT NULL);


--
-- Name: runs_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: runs_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.runs_id_seq OWNED BY public.runs.id;


--
-- Name: sign_ins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sign_ins (
    digest text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: solvers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.solvers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: solvers_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.solvers_id_seq OWNED BY public.solvers.id;


--
-- Name: sources_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.sources_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: sources_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.sources_id_seq OWNED BY public.sources.id;


--
-- Name: splits; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.splits (
    run_id bigint NOT NULL,
    batch_id bigint NOT NULL,
    required_table text,
    state text NOT NULL,
    seconds double precision NOT NULL,
    iteration_began double precision NOT NULL,
    nodes bigint NOT NULL,
    expected_nodes bigint,
    ending text,
    held bigint DEFAULT '0'::bigint NOT NULL,
    waiting bigint DEFAULT '0'::bigint NOT NULL,
    free bigint DEFAULT '0'::bigint NOT NULL
);


--
-- Name: workers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: workers_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.workers_id_seq OWNED BY public.workers.id;


--
-- Name: batches id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches ALTER COLUMN id SET DEFAULT nextval('public.batches_id_seq'::regclass);


--
-- Name: improvements id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.improvements ALTER COLUMN id SET DEFAULT nextval('public.improvements_id_seq'::regclass);


--
-- Name: parts id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.parts ALTER COLUMN id SET DEFAULT nextval('public.parts_id_seq'::regclass);


--
-- Name: puzzles id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.puzzles ALTER COLUMN id SET DEFAULT nextval('public.puzzles_id_seq'::regclass);


--
-- Name: runs id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);


--
-- Name: solvers id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.solvers ALTER COLUMN id SET DEFAULT nextval('public.solvers_id_seq'::regclass);


--
-- Name: sources id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sources ALTER COLUMN id SET DEFAULT nextval('public.sources_id_seq'::regclass);


--
-- Name: workers id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.workers ALTER COLUMN id SET DEFAULT nextval('public.workers_id_seq'::regclass);


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.alembic_version (version_num) FROM stdin;
0002
\.


--
-- Data for Name: batch_solvers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batch_solvers (batch_id, solver_id) FROM stdin;
1	1
1	2
1	3
2	2
3	5
4	6
5	7
6	8
7	9
8	2
\.


--
-- Data for Name: batches; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batches (id, name, queue, priority, time_limit, memory_limit, target, sources, runs, version, created_at, submitted_at, stop_at, finished_at, uid, request, clock, stopped_by, backlog, backlog_runs, slots) FROM stdin;
1	first	default	0	60	\N	\N	9	9	0.1.0	2026-12-30 08:46:33.431887+00	2026-12-30 08:46:33.579231+00	\N	2026-12-30 08:46:35.213384+00	3627c72b05c031c8a256cf265fca1ecc	{"options": {"paths": ["examples/rushhour", "examples/tiles/eight.txt", "examples/bloxorz"], "solvers": ["bfs"], "name": "first", "time_limit": 60.0}, "folder": "/srv/puzzles", "code": {}, "retry": false}	wall	\N	\N	0	1
2	again	default	0	30	\N	\N	2	2	0.1.0	2026-12-30 08:46:38.178003+00	2026-12-30 08:46:38.310529+00	\N	2026-12-30 08:46:38.447692+00	a6020023f1e350efa01dafce78aa73bf	{"options": {"paths": ["examples/tiles/eight.txt"], "solvers": ["bfs"], "name": "again", "time_limit": 30.0}, "folder": "/srv/puzzles", "code": {}, "retry": false}	wall	\N	\N	0	1
7	cancelled	default	0	60	\N	\N	1	3	0.1.0	2026-12-30 08:47:23.332254+00	2026-12-30 08:47:23.503227+00	2026-12-30 08:47:27.581143+00	\N	7eb1c6fc84c041682fd4bde0b3295252	{"options": {"paths": ["examples/easy.txt"], "solvers": ["dfs"], "restarts": 3, "name": "cancelled", "time_limit": 60.0}, "folder": "/srv/puzzles", "code": {}, "retry": false}	wall	cancel	\N	0	1
3	plug-in	default	0	60	\N	\N	1	2	0.1.0	2026-12-30 08:46:41.251085+00	2026-12-30 08:46:41.442025+00	\N	2026-12-30 08:46:43.821354+00	f2cd5a5e80677d0c84a64a1f63cdd7e6	{"options": {"paths": ["examples/easy.txt"], "plugins": ["/srv/puzzles/examples/detour.py"], "restarts": 2, "seed": 7, "name": "plug-in", "time_limit": 60.0, "clock": "cpu"}, "folder": "/srv/puzzles", "code": {"/srv/puzzles/examples/detour.py": "85523166085f0a32"}, "retry": false}	cpu	\N	\N	0	1
4	rules1	default	0	60	\N	\N	2	2	0.1.0	2026-12-30 08:46:46.49916+00	2026-12-30 08:46:46.611507+00	\N	2026-12-30 08:46:47.645676+00	8b7f7ea264c2b23ff2302cf2ab8c18a8	{"options": {"paths": ["examples/pancakes.txt"], "solvers": ["astar"], "plugins": ["/srv/puzzles/examples/rules1/pancakes.py"], "name": "rules1", "time_limit": 60.0}, "folder": "/srv/puzzles", "code": {"/srv/puzzles/examples/rules1/pancakes.py": "2186fd821fb28769"}, "retry": false}	wall	\N	\N	0	1
8	waiting	default	0	60	\N	\N	2	2	0.1.0	2026-12-30 08:47:30.75441+00	2026-12-30 08:47:30.831185+00	\N	\N	c02f9e3b4cf8e4d515fec4f7675fd432	{"options": {"paths": ["examples/tiles/eight.txt"], "solvers": ["bfs"], "name": "waiting", "rerun": true, "time_limit": 60.0}, "folder": "/srv/puzzles", "code": {}, "retry": false}	wall	\N	\N	0	1
5	rules2	default	0	60	\N	\N	2	2	0.1.0	2026-12-30 08:46:51.140129+00	2026-12-30 08:46:51.366703+00	\N	2026-12-30 08:46:52.992392+00	1ee783084565a0ceb0c19c90269421ed	{"options": {"paths": ["examples/pancakes.txt"], "solvers": ["astar"], "plugins": ["/srv/puzzles/examples/rules2/pancakes.py"], "name": "rules2", "time_limit": 60.0}, "folder": "/srv/puzzles", "code": {"/srv/puzzles/examples/rules2/pancakes.py": "535168a986b2ea8e"}, "retry": false}	wall	\N	\N	0	1
6	split	default	0	10	\N	\N	1	1	0.1.0	2026-12-30 08:46:56.560054+00	2026-12-30 08:46:56.873248+00	\N	2026-12-30 08:47:18.666871+00	c0961d5b2396871254cb27673813b3f5	{"options": {"paths": ["examples/hard.txt"], "solvers": ["ida"], "slots": 2, "name": "split", "time_limit": 10.0}, "folder": "/srv/puzzles", "code": {}, "retry": false}	wall	\N	\N	0	2
\.


--
-- Data for Name: identity; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.identity (token) FROM stdin;
5f7e10eaf01527dd
\.


--
-- Data for Name: improvements; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.improvements (id, run_id, seconds, length, lower_bound, lease) FROM stdin;
5	12	0.0016674019998390577	8	\N	4500402279577845964
6	12	0.6027343850000761	6	\N	4500402279577845964
7	12	1.2042152039998655	4	\N	4500402279577845964
8	13	0.0010305699997843476	8	\N	1063562822450350339
9	13	0.6027267819999906	6	\N	1063562822450350339
10	13	1.2033555050002178	4	\N	1063562822450350339
18	18	0.012810730000182957	\N	66	7934393443697335735
19	18	0.019511158000113937	\N	68	7934393443697335735
20	18	0.019785722000051464	\N	70	7934393443697335735
21	18	0.020233220000136498	\N	72	7934393443697335735
22	18	0.0232569820000208	\N	74	7934393443697335735
23	18	0.09768551199977082	\N	76	7934393443697335735
24	18	0.9179692140000952	\N	78	\N
25	18	9.242914739999378	\N	80	\N
\.


--
-- Data for Name: parts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.parts (id, batch_id, run_id, kind, attempts, lease, lease_expires_at, worker_id, began, cpu_seconds, work) FROM stdin;
62	6	18	iteration	0	\N	\N	\N	\N	\N	[80,["DDRDR","DDRRDL","DRDDRR","DRDRRD","DRURDL","DRRDRU","DRRRDD","RDDRDL","RDDRULL","RDDLURD","RDRDRUU","RDRDLLD","RDRULLD","RDLDDRU","RDLDRRDR","RDLURRDD","RRDDDLUR","RRDDRULU","RRDDLURD","RRDDLLUR","RRDRDLUL","RRDRULLD","RRDLDDLUR","RRDLDRURU","RRDLDLDRR","RRDLULDDR","RRDLLDRDL","RRDLLURDR","RRRDDDLLU","RRRDDLDLLU","RRRDDLULDD","RRRDDLLDRU","RRRDDLLURR","RRRDLDDRUL","RRRDLDRUULD","RRRDLDLDRUU","RRRDLDLUURR","RRRDLDLULDD","RRRDLDLLURU","RRRDLULDDLD","RRRDLULDRRD","RRRDLLDDRURD","RRRDLLDDLUUU","RRRDLLDRDLUU","RRRDLLDRULUL","RRRDLLDRRULU","RRRDLLDLUURD","RRRDLLURDDDR","RRRDLLURDRDD","RRRDLLURDLDLD","RRRDLLURRDDLU","RRRDLLURRDLLD","RRRDLLULDDRUU","RRRDLLULDRDDL","RRRDLLULDRURR","RRRDLLLDDRURD","RRRDLLLDDRRURD","RRRDLLLDRDRUUU","RRRDLLLDRDRRUL","RRRDLLLDRUULDD","RRRDLLLDRRDLUR","RRRDLLLDRRULUR","RRRDLLLDRRRDLLL","RRRDLLLDRRRULUL","RRRDLLLURDDDRRU","RRRDLLLURDDRUUL","RRRDLLLURDDLURD","RRRDLLLURDRULDD","RRRDLLLURDLDRDRU","RRRDLLLURDLDRULU","RRRDLLLURRDDDRUU","RRRDLLLURRDDRDLUR","RRRDLLLURRDDLDRURUU","RRRDLLLURRDDLDRULURUL","RRRDLLLURRDDLDRULLDRUUR","RRRDLLLURRDDLDRULLDRRUL","RRRDLLLURRDDLDRULLUURDRRD","RRRDLLLURRDDLDRULLUURRDLU","RRRDLLLURRDDLDRULLURDLDRRR","RRRDLLLURRDDLDRULLURURDRDDL","RRRDLLLURRDDLDRULLURURRDDLLU","RRRDLLLURRDDLDRULLURULDRRDLL","RRRDLLLURRDDLDRULLURRDRULURDLDLDLU","RRRDLLLURRDDLDRULLURRRDLDRULLLDRUL","RRRDLLLURRDDLDRRUUULDDDRUULLURRDLDLUR"]]
60	6	18	iteration	0	\N	\N	\N	\N	\N	[80,["DDDRU","DDRULU","DDRRRU","DRDRUR","DRURDD","DRRDDL","DRRULD","RDDDLU","RDDRULD","RDDLDRR","RDRDDLL","RDRDLUR","RDRULDR","RDRRULD","RDLDRUR","RDLDRRRD","RRDDDRUL","RRDDRUUL","RRDDLUUR","RRDDLLDR","RRDRDLUU","RRDRULDR","RRDLDDRRU","RRDLDRUUL","RRDLDRRUL","RRDLURRDL","RRDLLDDRR","RRDLLDRRR","RRRDDDLUR","RRRDDLDLUR","RRRDDLURDL","RRRDDLULLD","RRRDDLLURD","RRRDDLLLUR","RRRDLDRDLU","RRRDLDRULLU","RRRDLDLDLUR","RRRDLDLURUR","RRRDLDLLUUR","RRRDLULDDRU","RRRDLULDRUR","RRRDLULLDDR","RRRDLLDDRRUU","RRRDLLDRDRUU","RRRDLLDRUULL","RRRDLLDRRUUL","RRRDLLDLDRRU","RRRDLLDLURUR","RRRDLLURDDLU","RRRDLLURDLDRU","RRRDLLURRDDDL","RRRDLLURRDLUR","RRRDLLULDDRDR","RRRDLLULDDRRR","RRRDLLULDRDLU","RRRDLLLDDRUUU","RRRDLLLDDRRUUU","RRRDLLLDDRRRUU","RRRDLLLDRDRULU","RRRDLLLDRUURDR","RRRDLLLDRRDRUL","RRRDLLLDRRULDR","RRRDLLLDRRRDLUR","RRRDLLLDRRRULDL","RRRDLLLURDDDRUR","RRRDLLLURDDRDLL","RRRDLLLURDDLDRR","RRRDLLLURDRDRDL","RRRDLLLURDLDDRRU","RRRDLLLURDLDRURD","RRRDLLLURDLDRRRD","RRRDLLLURRDDDLLUU","RRRDLLLURRDDRUULL","RRRDLLLURRDDLDRULURDL","RRRDLLLURRDDLDRULULUR","RRRDLLLURRDDLDRULLDRRUU","RRRDLLLURRDDLDRULLUURDRDL","RRRDLLLURRDDLDRULLUURRDRU","RRRDLLLURRDDLDRULLURDLDRUL","RRRDLLLURRDDLDRULLURURDDLU","RRRDLLLURRDDLDRULLURURDRDLLL","RRRDLLLURRDDLDRULLURULDRRDRU","RRRDLLLURRDDLDRULLURRDRUULDDLLDRRR","RRRDLLLURRDDLDRULLURRDRULULDDDLUUU","RRRDLLLURRDDLDRRUUULDDDRUULLURRDLDDRU"]]
61	6	18	iteration	0	\N	\N	\N	\N	\N	[80,["DDDRR","DDRRDR","DRDDRU","DRDRUL","DRURDR","DRRDRD","DRRULL","RDDRDR","RDDRULU","RDDLUUR","RDRDRDL","RDRDLUL","RDRULDL","RDRRULL","RDLDRUL","RDLDRRRU","RRDDDLUU","RRDDRULD","RRDDLUUL","RRDDLLUU","RRDRDLUR","RRDRULDL","RRDLDDLUU","RRDLDRURD","RRDLDLDRU","RRDLULDDD","RRDLLDRDR","RRDLLURDD","RRRDDDLUL","RRRDDLDLUL","RRRDDLURUL","RRRDDLULLU","RRRDDLLURU","RRRDLDDRUU","RRRDLDRDLL","RRRDLDRULLL","RRRDLDLUURD","RRRDLDLURUL","RRRDLDLLURD","RRRDLULDDRR","RRRDLULDRUL","RRRDLLDDRUU","RRRDLLDDRRUL","RRRDLLDRDRUL","RRRDLLDRULUR","RRRDLLDRRULD","RRRDLLDLDRRR","RRRDLLDLURUL","RRRDLLURDDLL","RRRDLLURDLDRR","RRRDLLURRDDLD","RRRDLLURRDLUL","RRRDLLULDDRDL","RRRDLLULDRDDR","RRRDLLULDRURD","RRRDLLLDDRUUL","RRRDLLLDDRRUUL","RRRDLLLDDRRRUL","RRRDLLLDRDRRUU","RRRDLLLDRUURRD","RRRDLLLDRRDLUU","RRRDLLLDRRULDL","RRRDLLLDRRRDLLU","RRRDLLLDRRRULUR","RRRDLLLURDDDRUL","RRRDLLLURDDRUUR","RRRDLLLURDDLUUR","RRRDLLLURDRDRUU","RRRDLLLURDLDDRRR","RRRDLLLURDLDRURU","RRRDLLLURDLDRRRU","RRRDLLLURRDDDLLUR","RRRDLLLURRDDLDRURDL","RRRDLLLURRDDLDRULURUR","RRRDLLLURRDDLDRULLDRUUU","RRRDLLLURRDDLDRULLDRRUR","RRRDLLLURRDDLDRULLUURDRUL","RRRDLLLURRDDLDRULLUURRDLD","RRRDLLLURRDDLDRULLURDLDRRU","RRRDLLLURRDDLDRULLURURDDLL","RRRDLLLURRDDLDRULLURURRDDLLD","RRRDLLLURRDDLDRULLURULDRRDLD","RRRDLLLURRDDLDRULLURRDRUULDDLLURRD","RRRDLLLURRDDLDRULLURRRDDLUURDDLULL","RRRDLLLURRDDLDRRUUULDDDRUULLURRDLDLDR"]]
63	6	18	iteration	0	\N	\N	\N	\N	\N	[80,["DDRDL","DDRRUU","DRDDLU","DRDRRU","DRURRD","DRRDLD","DRRRDL","RDDRUUR","RDDRRDL","RDDLURU","RDRDRUL","RDRDLLU","RDRRDDL","RDLDDRR","RDLDRRDL","RDLURRDR","RRDDDLUL","RRDDRULL","RRDDLURU","RRDRDDLU","RRDRDLLD","RRDRULLL","RRDLDRDRU","RRDLDRULU","RRDLDLUUR","RRDLULDRD","RRDLLDRUU","RRDLLURDL","RRRDDDLLLU","RRRDDLUURD","RRRDDLULDR","RRRDDLLDRR","RRRDDLLULD","RRRDLDDLUU","RRRDLDRUULL","RRRDLDLDRUR","RRRDLDLUULD","RRRDLDLULDR","RRRDLDLLURR","RRRDLULDDLU","RRRDLULDRRU","RRRDLLDDRURU","RRRDLLDDLUUR","RRRDLLDRDLUR","RRRDLLDRULLD","RRRDLLDRRULL","RRRDLLDLUURR","RRRDLLURDDDL","RRRDLLURDRUL","RRRDLLURDLDLU","RRRDLLURRDDLL","RRRDLLURRDLLU","RRRDLLULDDRUR","RRRDLLULDRDRD","RRRDLLULDRRDD","RRRDLLLDDRURU","RRRDLLLDDRRURU","RRRDLLLDRDRUUL","RRRDLLLDRDLUUU","RRRDLLLDRUULDR","RRRDLLLDRRDLLU","RRRDLLLDRRULUL","RRRDLLLDRRRUULD","RRRDLLLDRRRULLD","RRRDLLLURDDDLUU","RRRDLLLURDDRRDL","RRRDLLLURDDLURU","RRRDLLLURDRULDR","RRRDLLLURDLDRDRR","RRRDLLLURDLDRRDR","RRRDLLLURRDDDRUL","RRRDLLLURRDDRDLUL","RRRDLLLURRDDLDRULUUR","RRRDLLLURRDDLDRULURRD","RRRDLLLURRDDLDRULLDRUUL","RRRDLLLURRDDLDRULLDRRRU","RRRDLLLURRDDLDRULLUURDRRU","RRRDLLLURRDDLDRULLUURRRDDD","RRRDLLLURRDDLDRULLURURDDDL","RRRDLLLURRDDLDRULLURURDRDLD","RRRDLLLURRDDLDRULLURURRDDLLL","RRRDLLLURRDDLDRULLURULDRRRDLU","RRRDLLLURRDDLDRULLURRDRULURDLDLLDR","RRRDLLLURRDDLDRULLURRRDLLLDRULURDL","RRRDLLLURRDDLDRRUUULDDDRUULLURRDLDLUL"]]
64	6	18	iteration	0	\N	\N	\N	\N	\N	[80,["DDRUU","DDRRUR","DRDRDR","DRDLDR","DRULDD","DRRDLU","DRRRUL","RDDRUUL","RDDRRUU","RDDLURR","RDRDLDR","RDRURDD","RDRRDLD","RDLDRDR","RDLDRRUU","RDLURRDL","RRDDDLLU","RRDDLDRU","RRDDLURR","RRDRDDLL","RRDRDLLU","RRDLDDRUU","RRDLDRDLU","RRDLDRULL","RRDLDLURD","RRDLULDRU","RRDLLDRUL","RRDLLURRD","RRRDDLDRUU","RRRDDLUULD","RRRDDLULDL","RRRDDLLDLU","RRRDDLLULU","RRRDLDDLUR","RRRDLDRULUR","RRRDLDLDRUL","RRRDLDLURDD","RRRDLDLULUR","RRRDLULDDDR","RRRDLULDRDD","RRRDLULDLDD","RRRDLLDDRULD","RRRDLLDDLURD","RRRDLLDRDLUL","RRRDLLDRULLU","RRRDLLDLDRUU","RRRDLLDLURDD","RRRDLLURDDRD","RRRDLLURDLDDR","RRRDLLURDLLDD","RRRDLLURRDLDD","RRRDLLURRDLLL","RRRDLLULDDRUL","RRRDLLULDRDRU","RRRDLLULDRRDR","RRRDLLLDDRURR","RRRDLLLDDRRULD","RRRDLLLDRDRURD","RRRDLLLDRDLURU","RRRDLLLDRULURD","RRRDLLLDRRUULD","RRRDLLLDRRULLD","RRRDLLLDRRRUULL","RRRDLLLDRRRULLU","RRRDLLLURDDDLUR","RRRDLLLURDDRRUU","RRRDLLLURDDLURR","RRRDLLLURDRULDL","RRRDLLLURDLDRDLU","RRRDLLLURDLDRRDL","RRRDLLLURRDDDLUU","RRRDLLLURRDDRDLLU","RRRDLLLURRDDLDRULUUL","RRRDLLLURRDDLDRULURRU","RRRDLLLURRDDLDRULLDRURD","RRRDLLLURRDDLDRULLUURDDL","RRRDLLLURRDDLDRULLUURRDDD","RRRDLLLURRDDLDRULLUURRRDDL","RRRDLLLURRDDLDRULLURURDDRD","RRRDLLLURRDDLDRULLURURDRDLUR","RRRDLLLURRDDLDRULLURULDRDLDR","RRRDLLLURRDDLDRULLURULDRRRDLL","RRRDLLLURRDDLDRULLURRDRULURDLDLLUR","RRRDLLLURRDDLDRULLURRRDLLLDRRRULUR","RRRDLLLURRDDLDRRUUULDDDRUULLURRDLDLLU"]]
65	6	18	iteration	0	\N	\N	\N	\N	\N	[80,["DDRUR","DDRRUL","DRDRDL","DRDLUU","DRULDR","DRRDLL","RDDDRU","RDDRURD","RDDRRUL","RDRDDRU","RDRDLDL","RDRURDL","RDRRDLU","RDLDRDL","RDLDRRUR","RDLURRRD","RRDDRDLU","RRDDLDRR","RRDDLULD","RRDRDLDR","RRDRDLLL","RRDLDDRUR","RRDLDRDLL","RRDLDRRDL","RRDLDLURU","RRDLULDRR","RRDLLDRRD","RRDLLURRR","RRRDDLDRUL","RRRDDLUULL","RRRDDLULUR","RRRDDLLUUR","RRRDDLLLDR","RRRDLDDLUL","RRRDLDRULUL","RRRDLDLDRRU","RRRDLDLURDR","RRRDLDLLDRU","RRRDLULDDDL","RRRDLULDRDR","RRRDLULDLDR","RRRDLLDDRULU","RRRDLLDDLURU","RRRDLLDRDLLU","RRRDLLDRRDLU","RRRDLLDLDRUR","RRRDLLDLURDR","RRRDLLURDDRU","RRRDLLURDLDDL","RRRDLLURDLLDR","RRRDLLURRDLDR","RRRDLLULDDDRU","RRRDLLULDDRRD","RRRDLLULDRDRR","RRRDLLULDRRUR","RRRDLLLDDRULD","RRRDLLLDDRRULU","RRRDLLLDRDRURU","RRRDLLLDRDLURR","RRRDLLLDRULURR","RRRDLLLDRRUULL","RRRDLLLDRRULLU","RRRDLLLDRRRULDD","RRRDLLLDRRRULLL","RRRDLLLURDDRDRU","RRRDLLLURDDRRUL","RRRDLLLURDRDDRU","RRRDLLLURDRULLD","RRRDLLLURDLDRUUR","RRRDLLLURDLDRRUU","RRRDLLLURRDDDLUR","RRRDLLLURRDDRDLLL","RRRDLLLURRDDLDRULURDD","RRRDLLLURRDDLDRULULDD","RRRDLLLURRDDLDRULLDRURR","RRRDLLLURRDDLDRULLUURDRDD","RRRDLLLURRDDLDRULLUURRDDL","RRRDLLLURRDDLDRULLURDLDRUU","RRRDLLLURRDDLDRULLURURDDRU","RRRDLLLURRDDLDRULLURURDRDLLD","RRRDLLLURRDDLDRULLURULDRDLUU","RRRDLLLURRDDLDRULLURRDRUULDDRDLLLU","RRRDLLLURRDDLDRULLURRDRULURDLLDRRD","RRRDLLLURRDDLDRULLURRRDLLLDRRRULLD","RRRDLLLURRDDLDRRUUULDDLDRRUULLLDDRRRULUL"]]
66	6	18	iteration	0	\N	\N	\N	\N	\N	[80,["DDRULD","DDRRRD","DRDRUU","DRDLUR","DRRDDR","DRRURD","RDDDRR","RDDRURU","RDDLDRU","RDRDDLU","RDRDLUU","RDRULDD","RDRRDLL","RDLDRUU","RDLDRRUL","RRDDDRUU","RRDDRDLL","RRDDLDLU","RRDDLULU","RRDRDLDL","RRDRULDD","RRDLDDRUL","RRDLDRUUR","RRDLDRRUU","RRDLURRDD","RRDLLDDRU","RRDLLDRRU","RRRDDDLUU","RRRDDLDLUU","RRRDDLURDD","RRRDDLULUL","RRRDDLLUUL","RRRDDLLLUU","RRRDLDDLLU","RRRDLDRULLD","RRRDLDLDLUU","RRRDLDLURDL","RRRDLDLLDRR","RRRDLULDDRD","RRRDLULDRDL","RRRDLULLDDD","RRRDLLDDRULL","RRRDLLDDLURR","RRRDLLDRUULD","RRRDLLDRRDLL","RRRDLLDLDRUL","RRRDLLDLURDL","RRRDLLURDDLD","RRRDLLURDLDRD","RRRDLLURDLLUR","RRRDLLURRDLDL","RRRDLLULDDDRR","RRRDLLULDDRRU","RRRDLLULDRDLD","RRRDLLULDRRUL","RRRDLLLDDRULU","RRRDLLLDDRRULL","RRRDLLLDRDRULD","RRRDLLLDRUURDD","RRRDLLLDRRDRUU","RRRDLLLDRRULDD","RRRDLLLDRRRDLUU","RRRDLLLDRRRULDR","RRRDLLLURDDDRUU","RRRDLLLURDDRDLU","RRRDLLLURDDLDRU","RRRDLLLURDRDDLL","RRRDLLLURDLDDRU","RRRDLLLURDLDRUUL","RRRDLLLURDLDRRUL","RRRDLLLURRDDDLUL","RRRDLLLURRDDRUULD","RRRDLLLURRDDLDRULURDR","RRRDLLLURRDDLDRULULDR","RRRDLLLURRDDLDRULLDRULU","RRRDLLLURRDDLDRULLUURDRDR","RRRDLLLURRDDLDRULLUURRDRD","RRRDLLLURRDDLDRULLURDLDRUR","RRRDLLLURRDDLDRULLURURDDLD","RRRDLLLURRDDLDRULLURURDRDLLU","RRRDLLLURRDDLDRULLURULDRRDRD","RRRDLLLURRDDLDRULLURRDRUULDDLLDRUL","RRRDLLLURRDDLDRULLURRDRULURDLLURDD","RRRDLLLURRDDLDRULLURRRDLLLDRRRULLL"]]
\.


--
-- Data for Name: puzzles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.puzzles (id, digest, family, size, goal, content) FROM stdin;
1	142daf690b75f67baae8b5f46a97f1a0	tiles	3x3	blank-last	3x3 000603010704050208 010203040506070800
2	1e09e992221bd66cf0e0611b09abe0c1	rushhour	6x6	exit right	6x6 right 211h,001v,011v,021h,041h,132h,201v,231v,311h,341v,401h,421h,451v,531h 52
3	1f27d3adfdfd0a927c41290dbfab96f1	bloxorz	6x15	upright on goal	[[0,0,2,0,1,2,0,2,2,0,3,2,0,6,2,0,7,2,0,8,2,0,13,2,0,14,2,1,0,2,1,1,2,1,2,2,1,3,2,1,6,2,1,7,2,1,8,2,1,13,2,1,14,2,2,0,2,2,1,2,2,2,2,2,3,2,2,6,2,2,7,2,2,8,2,3,0,2,3,1,2,3,2,2,3,3,2,3,6,2,3,7,2,3,8,2,3,11,2,3,12,2,3,13,2,4,6,2,4,7,2,4,8,2,4,11,2,4,12,3,4,13,2,5,6,2,5,7,2,5,8,2,5,11,2,5,12,2,5,13,2],[[1,1],[1,1]],[[0,3,2,[[[2,4],"toggle"],[[2,5],"toggle"]]],[0,7,3,[[[0,13],"toggle"],[[5,6],"toggle"]]],[1,14,1,[[[4,9],"open"],[[4,10],"open"],[[2,13],"open"]]]]]
4	48c23a197e19540b02bc42b5d95c1dfc	bloxorz	7x9	upright on goal	[[0,0,2,0,1,2,0,2,2,0,3,1,0,4,1,0,5,1,0,6,2,0,7,2,1,0,2,1,1,2,1,2,2,1,3,1,1,4,1,1,5,1,1,6,2,1,7,2,1,8,2,2,0,2,2,1,2,2,2,2,2,6,2,2,7,2,2,8,2,3,6,1,3,7,1,3,8,2,4,1,2,4,2,2,4,3,2,4,4,1,4,5,1,4,6,1,4,7,1,4,8,2,5,1,2,5,2,3,5,3,2,5,4,1,5,5,1,5,6,1,5,7,1,5,8,2,6,1,2,6,2,2,6,3,2],[[1,1],[1,1]],[]]
5	87081d34b68f8e6d5da4de6961a44ccb	tiles	3x3	blank-last	3x3 020500040103070806 010203040506070800
6	890363bbfe32f532addccf58b0c9055f	rushhour	6x6	exit right	6x6 right 231h,001v,011h,031v,041h,111v,151v,201v,311h,331h,351v,401v,441v,511h -
7	b44dc1c506659e3b339e6a34e6f6e740	rushhour	6x6	exit right	6x6 right 231h,021v,031v,041h,111v,141h,222v,251v,301h,401h,441v,451v,501h,521h 00
8	b5eb046d5fee11e50db76fecc1f04dbc	rushhour	7x7	exit right	7x7 right 321h,001v,051h,111h,131h,152v,201h,221h,242v,311v,401v,422v,451v,461v,511v,531h,631h,651h -
9	f2b2094447fb63f95d739f703cd6c216	rushhour	6x6	exit right	6x6 right 201h,001v,011h,031v,042v,051v,221v,251v,312v,421h,441h,521h,541h -
12	545b631e77bb1c6a368adf4eb5328b5b	tiles	3x3	blank-last	3x3 010203040506000708 010203040506070800
13	269a45ff4e09e9f38900fe1a3a3f0228	pancakes	1x5	default	["list",["tuple",["list",2,1,3,4,5]],["dict"]]
14	94bcf701752d5f749202e25c9dea38db	pancakes	1x5	default	["list",["tuple",["list",3,1,5,2,4]],["dict"]]
17	521015b95148b5f78ca19f473a6d5045	tiles	4x4	blank-last	4x4 000c090d0f0b0a0e0307020504080601 0102030405060708090a0b0c0d0e0f00
\.


--
-- Data for Name: runs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.runs (id, batch_id, "position", source_id, puzzle_id, solver_id, seed, status, attempts, lease, lease_expires_at, worker_id, finished_at, reused_from, complete, length, optimal, lower_bound, expanded, generated, solve_seconds, cpu_seconds, peak_memory_bytes, error, details, moves, stopped_by, memory_share, earlier_workers) FROM stdin;
1	1	0	1	6	1	0	solved	1	\N	\N	1	2026-12-30 08:46:35.015864+00	\N	t	11	t	11	80	114	0.013971614000183763	0.004258680999999931	557056	\N	\N	J+1 I+1 H+1 M+1 E+3 X-2 H-1 C+3 D-1 F-1 X+3	\N	18797504102	\N
2	1	1	2	7	1	0	solved	1	\N	\N	1	2026-12-30 08:46:35.052711+00	\N	t	10	t	10	169	280	0.0005537970000659698	0.0005311949999999843	557056	\N	\N	D-1 J-1 M+1 F+1 X-3 B+3 C-1 E-1 G-2 X+4	\N	18797504102	\N
6	1	5	6	5	2	0	solved	1	\N	\N	1	2026-12-30 08:46:35.100562+00	\N	t	12	t	12	764	1293	0.009775496999736788	0.0015903770000000317	557056	\N	\N	D D L L U R U L D D R R	\N	18797504102	\N
3	1	2	3	2	1	0	solved	1	\N	\N	1	2026-12-30 08:46:35.100562+00	\N	t	17	t	17	1424	3929	0.0005186319999666011	0.0005155150000000219	557056	\N	\N	I-1 L-2 K+2 J+1 F+1 A+1 M+1 G+2 X+1 H+1 B+2 C-2 D-2 E-2 I-2 L-2 X+2	\N	18797504102	\N
5	1	4	5	9	1	0	solved	1	\N	\N	1	2026-12-30 08:46:35.100562+00	\N	t	21	t	21	631	1358	0.00022212599969861913	0.00022262699999997526	557056	\N	\N	C+1 D+1 B+2 F-2 X+1 A+3 X-1 F+1 B-3 C-1 F-1 X+2 A-2 H-2 I-2 J-2 G+1 K-2 L-2 D+2 X+2	\N	18797504102	\N
4	1	3	4	8	1	0	solved	1	\N	\N	1	2026-12-30 08:46:35.100562+00	\N	t	18	t	18	936	3485	0.0006531839999297517	0.0006534639999999925	688128	\N	\N	B-4 E-1 J+1 L-1 M-4 O+2 H+1 G+1 F+1 A+3 C-1 D-1 F-1 G-1 H-3 O-2 L+1 X+3	\N	18797504102	\N
8	1	7	8	4	3	0	solved	1	\N	\N	1	2026-12-30 08:46:35.187203+00	\N	t	40	t	40	94	207	0.009449474999200902	0.002167328000000024	557600	\N	\N	R U L D R U L D D R U R R R R D D R R U L D R D L L L L L D L U U R D L U R D L	\N	18797504102	\N
9	1	8	9	3	3	0	solved	1	\N	\N	1	2026-12-30 08:46:35.187203+00	\N	t	28	t	28	682	3295	0.0006754549999641313	0.0006739120000000542	557684	\N	\N	D L U R U R L D D R R R U R 1D 1R 1L 1D 1D 1D 1L 1L 2U 1R 1R 1R 1R R	\N	18797504102	\N
7	1	6	7	1	2	0	solved	1	\N	\N	1	2026-12-30 08:46:35.187203+00	\N	t	20	t	20	30412	51658	0.0055278519998864795	0.004010709000000001	2785280	\N	\N	D R U R D L D R U U L D R D L L U R D R	\N	18797504102	\N
10	2	0	10	5	2	0	solved	0	\N	\N	1	2026-12-30 08:46:38.283559+00	6	t	12	t	12	764	1293	0.009775496999736788	0.0015903770000000317	557056	\N	\N	D D L L U R U L D D R R	\N	18797504102	\N
11	2	1	11	1	2	0	solved	0	\N	\N	1	2026-12-30 08:46:38.283559+00	7	t	20	t	20	30412	51658	0.0055278519998864795	0.004010709000000001	2785280	\N	\N	D R U R D L D R U U L D R D L L U R D R	\N	18797504102	\N
12	3	0	12	12	5	7	solved	1	\N	\N	2	2026-12-30 08:46:43.72736+00	\N	t	4	f	\N	3	0	1.8050121619999118	0.009874723999999998	16384	\N	\N	U D R R	\N	9491336396	\N
13	3	1	12	12	5	8	solved	1	\N	\N	2	2026-12-30 08:46:43.751492+00	\N	t	4	f	\N	3	0	1.8039338230000794	0.007990035999999999	16384	\N	\N	U D R R	\N	9491336396	\N
14	4	0	13	13	6	0	solved	1	\N	\N	3	2026-12-30 08:46:47.621685+00	\N	t	1	t	1	1	4	0.005344338000213611	0.0033964309999999776	645632	\N	\N	2	\N	18973288038	\N
15	4	1	14	14	6	0	solved	1	\N	\N	3	2026-12-30 08:46:47.630953+00	\N	t	5	t	5	117	468	0.003068165000058798	0.00306309499999996	645632	\N	\N	4 3 2 5 4	\N	18973288038	\N
16	5	0	15	13	7	0	solved	1	\N	\N	4	2026-12-30 08:46:52.811905+00	\N	t	6	t	6	79	237	0.019623578999926394	0.006464776000000005	645632	\N	\N	5 4 5 4 3 5	\N	18793912729	\N
17	5	1	16	14	7	0	solved	1	\N	\N	4	2026-12-30 08:46:52.891909+00	\N	t	6	t	6	65	195	0.005514476999906037	0.002970780999999978	645632	\N	\N	4 3 5 3 4 5	\N	18793912729	\N
21	7	2	18	12	9	2	cancelled	0	\N	\N	\N	2026-12-30 08:47:27.609984+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	cancel	\N	\N
19	7	0	18	12	9	0	cancelled	0	\N	\N	\N	2026-12-30 08:47:27.609984+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	cancel	\N	\N
20	7	1	18	12	9	1	cancelled	0	\N	\N	\N	2026-12-30 08:47:27.609984+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	cancel	\N	\N
18	6	0	17	17	8	0	timeout	1	\N	\N	5	2026-12-30 08:47:18.338687+00	\N	f	\N	\N	80	50335632	98289820	10.012154211999132	3.88643097	2283840	\N	{"tables": "tiles-4x4-small-v3", "parts": 61}	\N	time	9331494092	lab-e6c4a4
22	8	0	19	5	2	0	queued	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
23	8	1	20	1	2	0	queued	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
\.


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sign_ins (digest, expires_at) FROM stdin;
\.


--
-- Data for Name: solvers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.solvers (id, digest, family, name, params, spec, version, randomised, plugin) FROM stdin;
1	fa78342ad51a910c5cc85928c995b2e6	rushhour	bfs	{}	bfs	1	f	f
2	6feb2229b14a748738aabd6b3bced763	tiles	bfs	{}	bfs	1	f	f
3	6430b526a1e7c6ebc8b458b5f80c6446	bloxorz	bfs	{}	bfs	1	f	f
5	1745754b45a1c9d103eb6547d2de36fe	tiles	detour	{"loops": 1}	detour	85523166085f0a32	t	t
6	22796722843a6f5ae9664272159aa6b6	pancakes	astar	{"heuristic": "none", "weight": 1.0}	astar	1+pancakes@2186fd821fb28769	f	t
7	621cbbd04b98366d374e654e0c6b8bae	pancakes	astar	{"heuristic": "none", "weight": 1.0}	astar	1+pancakes@535168a986b2ea8e	f	t
8	3dbdcec3a5d88d6edee47ee944d47ffb	tiles	ida	{"heuristic": "patterns"}	ida	2	f	f
9	0f96bb8dc972dff7e09e332c8ebf958a	tiles	dfs	{}	dfs	1	t	f
\.


--
-- Data for Name: sources; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sources (id, batch_id, puzzle_id, path, number, name, format, labels, warnings) FROM stdin;
1	1	6	examples/rushhour/car-parks.txt	1	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]	\N
2	1	7	examples/rushhour/car-parks.txt	2	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]	\N
3	1	2	examples/rushhour/car-parks.txt	3	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]	\N
4	1	8	examples/rushhour/ferry-deck-7x7.csv	1	\N	course-xy	[1,"X","A","B","C","D","E","F","G","H","I","J","K","L","M","N","O","P","Q"]	\N
5	1	9	examples/rushhour/market-day-6x6.csv	1	\N	course	[0,"X","A","B","C","D","E","F","G","H","I","J","K","L"]	\N
6	1	5	examples/tiles/eight.txt	1	warm-up	tile-lines		\N
7	1	1	examples/tiles/eight.txt	2	shuffled	tile-lines		\N
8	1	4	examples/bloxorz/stages.txt	1	TESTCASE1	testcase		\N
9	1	3	examples/bloxorz/stages.txt	2	TESTCASE2	testcase		\N
10	2	5	examples/tiles/eight.txt	1	warm-up	tile-lines		\N
11	2	1	examples/tiles/eight.txt	2	shuffled	tile-lines		\N
12	3	12	examples/easy.txt	1	\N	tile-lines		\N
13	4	13	examples/pancakes.txt	1	\N	pancakes		\N
14	4	14	examples/pancakes.txt	2	\N	pancakes		\N
15	5	13	examples/pancakes.txt	1	\N	pancakes		\N
16	5	14	examples/pancakes.txt	2	\N	pancakes		\N
17	6	17	examples/hard.txt	1	\N	tile-lines		\N
18	7	12	examples/easy.txt	1	\N	tile-lines		\N
19	8	5	examples/tiles/eight.txt	1	warm-up	tile-lines		\N
20	8	1	examples/tiles/eight.txt	2	shuffled	tile-lines		\N
\.


--
-- Data for Name: splits; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.splits (run_id, batch_id, required_table, state, seconds, iteration_began, nodes, expected_nodes, ending, held, waiting, free) FROM stdin;
18	6	\N	[80, [13, 651, 8191, 94274, 987543, 9243979, 82704332], []]	10.012154211999132	9.242914739999378	1250114	739941807	timeout	0	7	0
\.


--
-- Data for Name: workers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.workers (id, name, host, processor, version, slots, queues, plugins, started_at, alive_until, tables) FROM stdin;
1	lab-8c7a9b	lab	AMD EPYC	0.1.0	1	[]	[]	2026-12-30 08:46:33.69648+00	2026-12-30 08:46:35.351905+00	["tiles-2x2-blank0-v3", "tiles-2x3-blank0-v3", "tiles-2x3-blank1-v3", "tiles-2x4-blank0-v3", "tiles-2x4-blank1-v3", "tiles-2x5-blank0-v3", "tiles-2x5-blank1-v3", "tiles-2x5-blank2-v3", "tiles-2x6-blank0-v3", "tiles-3x3-blank0-v3", "tiles-3x3-blank1-v3", "tiles-3x3-blank4-v3", "tiles-3x3-test-v3", "tiles-3x3-weak-v3", "tiles-3x4-blank0-v3", "tiles-3x4-blank1-v3", "tiles-3x4-blank4-v3", "tiles-3x4-blank5-v3", "tiles-3x4-test-v3", "tiles-4x4-blank1-v3", "tiles-4x4-blank5-v3", "tiles-4x4-small-v3", "tiles-5x5-test-v3"]
2	lab-26d27c	lab	AMD EPYC	0.1.0	2	[]	["detour@85523166085f0a32"]	2026-12-30 08:46:41.504742+00	2026-12-30 08:46:43.918585+00	["tiles-2x2-blank0-v3", "tiles-2x3-blank0-v3", "tiles-2x3-blank1-v3", "tiles-2x4-blank0-v3", "tiles-2x4-blank1-v3", "tiles-2x5-blank0-v3", "tiles-2x5-blank1-v3", "tiles-2x5-blank2-v3", "tiles-2x6-blank0-v3", "tiles-3x3-blank0-v3", "tiles-3x3-blank1-v3", "tiles-3x3-blank4-v3", "tiles-3x3-test-v3", "tiles-3x3-weak-v3", "tiles-3x4-blank0-v3", "tiles-3x4-blank1-v3", "tiles-3x4-blank4-v3", "tiles-3x4-blank5-v3", "tiles-3x4-test-v3", "tiles-4x4-blank1-v3", "tiles-4x4-blank5-v3", "tiles-4x4-small-v3", "tiles-5x5-test-v3"]
3	lab-41a745	lab	AMD EPYC	0.1.0	1	[]	["pancakes@2186fd821fb28769"]	2026-12-30 08:46:46.728597+00	2026-12-30 08:46:47.723929+00	["tiles-2x2-blank0-v3", "tiles-2x3-blank0-v3", "tiles-2x3-blank1-v3", "tiles-2x4-blank0-v3", "tiles-2x4-blank1-v3", "tiles-2x5-blank0-v3", "tiles-2x5-blank1-v3", "tiles-2x5-blank2-v3", "tiles-2x6-blank0-v3", "tiles-3x3-blank0-v3", "tiles-3x3-blank1-v3", "tiles-3x3-blank4-v3", "tiles-3x3-test-v3", "tiles-3x3-weak-v3", "tiles-3x4-blank0-v3", "tiles-3x4-blank1-v3", "tiles-3x4-blank4-v3", "tiles-3x4-blank5-v3", "tiles-3x4-test-v3", "tiles-4x4-blank1-v3", "tiles-4x4-blank5-v3", "tiles-4x4-small-v3", "tiles-5x5-test-v3"]
4	lab-a8ad44	lab	AMD EPYC	0.1.0	1	[]	["pancakes@535168a986b2ea8e"]	2026-12-30 08:46:51.47334+00	2026-12-30 08:46:53.146514+00	["tiles-2x2-blank0-v3", "tiles-2x3-blank0-v3", "tiles-2x3-blank1-v3", "tiles-2x4-blank0-v3", "tiles-2x4-blank1-v3", "tiles-2x5-blank0-v3", "tiles-2x5-blank1-v3", "tiles-2x5-blank2-v3", "tiles-2x6-blank0-v3", "tiles-3x3-blank0-v3", "tiles-3x3-blank1-v3", "tiles-3x3-blank4-v3", "tiles-3x3-test-v3", "tiles-3x3-weak-v3", "tiles-3x4-blank0-v3", "tiles-3x4-blank1-v3", "tiles-3x4-blank4-v3", "tiles-3x4-blank5-v3", "tiles-3x4-test-v3", "tiles-4x4-blank1-v3", "tiles-4x4-blank5-v3", "tiles-4x4-small-v3", "tiles-5x5-test-v3"]
5	lab-e6c4a4	lab	AMD EPYC	0.1.0	2	[]	[]	2026-12-30 08:46:56.973074+00	2026-12-30 08:47:18.907474+00	["tiles-2x2-blank0-v3", "tiles-2x3-blank0-v3", "tiles-2x3-blank1-v3", "tiles-2x4-blank0-v3", "tiles-2x4-blank1-v3", "tiles-2x5-blank0-v3", "tiles-2x5-blank1-v3", "tiles-2x5-blank2-v3", "tiles-2x6-blank0-v3", "tiles-3x3-blank0-v3", "tiles-3x3-blank1-v3", "tiles-3x3-blank4-v3", "tiles-3x3-test-v3", "tiles-3x3-weak-v3", "tiles-3x4-blank0-v3", "tiles-3x4-blank1-v3", "tiles-3x4-blank4-v3", "tiles-3x4-blank5-v3", "tiles-3x4-test-v3", "tiles-4x4-blank1-v3", "tiles-4x4-blank5-v3", "tiles-4x4-small-v3", "tiles-5x5-test-v3"]
\.


--
-- Name: batches_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.batches_id_seq', 8, true);


--
-- Name: improvements_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.improvements_id_seq', 25, true);


--
-- Name: parts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.parts_id_seq', 66, true);


--
-- Name: puzzles_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.puzzles_id_seq', 20, true);


--
-- Name: runs_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.runs_id_seq', 23, true);


--
-- Name: solvers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.solvers_id_seq', 10, true);


--
-- Name: sources_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sources_id_seq', 20, true);


--
-- Name: workers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.workers_id_seq', 5, true);


--
-- Name: alembic_version alembic_version_pkc; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);


--
-- Name: batch_solvers pk_batch_solvers; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_solvers
    ADD CONSTRAINT pk_batch_solvers PRIMARY KEY (batch_id, solver_id);


--
-- Name: batches pk_batches; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT pk_batches PRIMARY KEY (id);


--
-- Name: identity pk_identity; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.identity
    ADD CONSTRAINT pk_identity PRIMARY KEY (token);


--
-- Name: improvements pk_improvements; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.improvements
    ADD CONSTRAINT pk_improvements PRIMARY KEY (id);


--
-- Name: parts pk_parts; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.parts
    ADD CONSTRAINT pk_parts PRIMARY KEY (id);


--
-- Name: puzzles pk_puzzles; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.puzzles
    ADD CONSTRAINT pk_puzzles PRIMARY KEY (id);


--
-- Name: runs pk_runs; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT pk_runs PRIMARY KEY (id);


--
-- Name: sign_ins pk_sign_ins; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT pk_sign_ins PRIMARY KEY (digest);


--
-- Name: solvers pk_solvers; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.solvers
    ADD CONSTRAINT pk_solvers PRIMARY KEY (id);


--
-- Name: sources pk_sources; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sources
    ADD CONSTRAINT pk_sources PRIMARY KEY (id);


--
-- Name: splits pk_splits; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.splits
    ADD CONSTRAINT pk_splits PRIMARY KEY (run_id);


--
-- Name: workers pk_workers; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.workers
    ADD CONSTRAINT pk_workers PRIMARY KEY (id);


--
-- Name: puzzles uq_puzzles_digest; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.puzzles
    ADD CONSTRAINT uq_puzzles_digest UNIQUE (digest);


--
-- Name: solvers uq_solvers_digest; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.solvers
    ADD CONSTRAINT uq_solvers_digest UNIQUE (digest);


--
-- Name: ix_batches_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_open ON public.batches USING btree (finished_at, priority, id);


--
-- Name: ix_batches_uid; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX ix_batches_uid ON public.batches USING btree (uid);


--
-- Name: ix_improvements_run; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_improvements_run ON public.improvements USING btree (run_id, id);


--
-- Name: ix_parts_lease; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_parts_lease ON public.parts USING btree (lease);


--
-- Name: ix_parts_run; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_parts_run ON public.parts USING btree (run_id, id);


--
-- Name: ix_runs_copies; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_runs_copies ON public.runs USING btree (reused_from) WHERE (reused_from IS NOT NULL);


--
-- Name: ix_runs_length; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_runs_length ON public.runs USING btree (puzzle_id, length) WHERE (length IS NOT NULL);


--
-- Name: ix_runs_queue; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_runs_queue ON public.runs USING btree (batch_id, status, "position");


--
-- Name: ix_runs_reuse; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_runs_reuse ON public.runs USING btree (puzzle_id, solver_id, seed) WHERE complete;


--
-- Name: ix_sources_batch; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_sources_batch ON public.sources USING btree (batch_id, id);


--
-- Name: ix_splits_batch; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_splits_batch ON public.splits USING btree (batch_id, run_id);


--
-- Name: batch_solvers fk_batch_solvers_batch_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_solvers
    ADD CONSTRAINT fk_batch_solvers_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id);


--
-- Name: batch_solvers fk_batch_solvers_solver_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batch_solvers
    ADD CONSTRAINT fk_batch_solvers_solver_id FOREIGN KEY (solver_id) REFERENCES public.solvers(id);


--
-- Name: runs fk_runs_batch_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id);


--
-- Name: sources fk_sources_batch_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sources
    ADD CONSTRAINT fk_sources_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id);


--
-- PostgreSQL database dump complete
--


