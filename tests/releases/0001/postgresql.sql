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
    finished_at timestamp with time zone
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
    moves text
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
    labels text NOT NULL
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
    alive_until timestamp with time zone NOT NULL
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
    runs.error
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
0001
\.


--
-- Data for Name: batch_solvers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batch_solvers (batch_id, solver_id) FROM stdin;
1	1
1	2
1	3
2	1
2	2
2	3
3	7
4	8
5	9
6	7
\.


--
-- Data for Name: batches; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.batches (id, name, queue, priority, time_limit, memory_limit, target, sources, runs, version, created_at, submitted_at, stop_at, finished_at) FROM stdin;
1	first	default	0	60	20971520	\N	10	10	0.1.0	2026-12-25 12:50:21.477448+00	2026-12-25 12:50:21.504267+00	\N	2026-12-25 12:50:24.55745+00
2	again	default	0	0.3	\N	\N	10	10	0.1.0	2026-12-25 12:50:26.43242+00	2026-12-25 12:50:26.462587+00	\N	2026-12-25 12:50:28.832067+00
3	\N	default	0	60	\N	\N	1	4	0.1.0	2026-12-25 12:50:30.643866+00	2026-12-25 12:50:30.668183+00	\N	2026-12-25 12:50:33.3009+00
4	\N	default	0	60	\N	\N	2	2	0.1.0	2026-12-25 12:50:35.285389+00	2026-12-25 12:50:35.312406+00	\N	2026-12-25 12:50:38.594825+00
5	\N	default	0	60	\N	\N	2	6	0.1.0	2026-12-25 12:50:41.214255+00	2026-12-25 12:50:41.237475+00	2026-12-25 12:50:43.133793+00	\N
6	waiting	default	0	60	\N	\N	3	3	0.1.0	2026-12-25 12:50:45.024874+00	2026-12-25 12:50:45.045006+00	\N	\N
\.


--
-- Data for Name: identity; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.identity (token) FROM stdin;
db3a441e802443b6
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
10	f7e8542a2a9c6332db5915efc6579910	tiles	4x4	blank-last	4x4 00060b0201050a0309080f040d0e0c07 0102030405060708090a0b0c0d0e0f00
\.


--
-- Data for Name: runs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.runs (id, batch_id, "position", source_id, puzzle_id, solver_id, seed, status, attempts, lease, lease_expires_at, worker_id, finished_at, reused_from, complete, length, optimal, lower_bound, expanded, generated, solve_seconds, cpu_seconds, peak_memory_bytes, error, details, moves) FROM stdin;
2	1	1	2	3	1	0	solved	1	\N	\N	1	2026-12-25 12:50:23.963904+00	\N	t	28	t	28	682	3295	0.005141365000042697	0.0040696649999998336	139892	\N	\N	D L U R U R L D D R R R U R 1D 1R 1L 1D 1D 1D 1L 1L 2U 1R 1R 1R 1R R
3	1	2	3	6	2	0	solved	1	\N	\N	1	2026-12-25 12:50:24.000248+00	\N	t	11	t	11	80	114	0.0035217090000401186	0.00230242500000033	139264	\N	\N	J+1 I+1 H+1 M+1 E+3 X-2 H-1 C+3 D-1 F-1 X+3
4	1	3	4	7	2	0	solved	1	\N	\N	1	2026-12-25 12:50:24.018336+00	\N	t	10	t	10	169	280	0.0004423099999826263	0.000440806999999932	139264	\N	\N	D-1 J-1 M+1 F+1 X-3 B+3 C-1 E-1 G-2 X+4
7	1	6	7	9	2	0	solved	1	\N	\N	1	2026-12-25 12:50:24.018336+00	\N	t	21	t	21	631	1358	0.0003651050000144096	0.0003656160000002906	139264	\N	\N	C+1 D+1 B+2 F-2 X+1 A+3 X-1 F+1 B-3 C-1 F-1 X+2 A-2 H-2 I-2 J-2 G+1 K-2 L-2 D+2 X+2
6	1	5	6	8	2	0	solved	1	\N	\N	1	2026-12-25 12:50:24.018336+00	\N	t	18	t	18	936	3485	0.0013382800000272255	0.0006141840000002396	172032	\N	\N	B-4 E-1 J+1 L-1 M-4 O+2 H+1 G+1 F+1 A+3 C-1 D-1 F-1 G-1 H-3 O-2 L+1 X+3
5	1	4	5	2	2	0	solved	1	\N	\N	1	2026-12-25 12:50:24.018336+00	\N	t	17	t	17	1424	3929	0.000575410000010379	0.000576831999999694	139264	\N	\N	I-1 L-2 K+2 J+1 F+1 A+1 M+1 G+2 X+1 H+1 B+2 C-2 D-2 E-2 I-2 L-2 X+2
8	1	7	8	5	3	0	solved	1	\N	\N	1	2026-12-25 12:50:24.153375+00	\N	t	12	t	12	764	1293	0.002725340999973014	0.002184466000000107	139264	\N	\N	D D L L U R U L D D R R
10	1	9	10	10	3	0	out_of_memory	1	\N	\N	1	2026-12-25 12:50:24.153375+00	\N	f	\N	f	18	249659	527114	0.10054427699998314	0.08922513200000015	20971502	\N	\N	\N
9	1	8	9	1	3	0	solved	1	\N	\N	1	2026-12-25 12:50:24.153375+00	\N	t	20	t	20	30412	51658	0.003647463000049811	0.003167658999999823	2629632	\N	\N	D R U R D L D R U U L D R D L L U R D R
1	1	0	1	4	1	0	solved	1	\N	\N	1	2026-12-25 12:50:24.541537+00	\N	t	40	t	40	94	207	0.004219397999975172	0.00394016999999991	139808	\N	\N	R U L D R U L D D R U R R R R D D R R U L D R D L L L L L D L U U R D L U R D L
11	2	0	11	4	1	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	1	t	40	t	40	94	207	0.004219397999975172	0.00394016999999991	139808	\N	\N	R U L D R U L D D R U R R R R D D R R U L D R D L L L L L D L U U R D L U R D L
12	2	1	12	3	1	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	2	t	28	t	28	682	3295	0.005141365000042697	0.0040696649999998336	139892	\N	\N	D L U R U R L D D R R R U R 1D 1R 1L 1D 1D 1D 1L 1L 2U 1R 1R 1R 1R R
13	2	2	13	6	2	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	3	t	11	t	11	80	114	0.0035217090000401186	0.00230242500000033	139264	\N	\N	J+1 I+1 H+1 M+1 E+3 X-2 H-1 C+3 D-1 F-1 X+3
14	2	3	14	7	2	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	4	t	10	t	10	169	280	0.0004423099999826263	0.000440806999999932	139264	\N	\N	D-1 J-1 M+1 F+1 X-3 B+3 C-1 E-1 G-2 X+4
20	2	9	20	10	3	0	timeout	1	\N	\N	2	2026-12-25 12:50:28.804749+00	\N	f	\N	f	20	1085704	2287952	0.3715353670000354	0.37148914300000024	176300032	\N	\N	\N
15	2	4	15	2	2	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	5	t	17	t	17	1424	3929	0.000575410000010379	0.000576831999999694	139264	\N	\N	I-1 L-2 K+2 J+1 F+1 A+1 M+1 G+2 X+1 H+1 B+2 C-2 D-2 E-2 I-2 L-2 X+2
16	2	5	16	8	2	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	6	t	18	t	18	936	3485	0.0013382800000272255	0.0006141840000002396	172032	\N	\N	B-4 E-1 J+1 L-1 M-4 O+2 H+1 G+1 F+1 A+3 C-1 D-1 F-1 G-1 H-3 O-2 L+1 X+3
17	2	6	17	9	2	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	7	t	21	t	21	631	1358	0.0003651050000144096	0.0003656160000002906	139264	\N	\N	C+1 D+1 B+2 F-2 X+1 A+3 X-1 F+1 B-3 C-1 F-1 X+2 A-2 H-2 I-2 J-2 G+1 K-2 L-2 D+2 X+2
18	2	7	18	5	3	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	8	t	12	t	12	764	1293	0.002725340999973014	0.002184466000000107	139264	\N	\N	D D L L U R U L D D R R
19	2	8	19	1	3	0	solved	0	\N	\N	1	2026-12-25 12:50:26.456703+00	9	t	20	t	20	30412	51658	0.003647463000049811	0.003167658999999823	2629632	\N	\N	D R U R D L D R U U L D R D L L U R D R
22	3	1	21	9	7	1	solved	1	\N	\N	3	2026-12-25 12:50:32.692282+00	\N	t	401	f	\N	1083	8973	0.0046176519999221455	0.003681293999999946	139264	\N	\N	C+1 B+1 C+1 D+1 B+1 F-1 F-1 X+1 A+1 A+2 X-1 C-1 F+1 B-2 F+1 C+1 B-1 C-2 F-2 D-1 A+1 C+2 F+1 B+1 C-2 D+1 C+2 A-1 B-1 C-2 D-1 C+1 F-1 C+1 F+2 B+2 B-1 C-1 B+1 B-2 C-1 A+1 F-1 D+1 F-1 C+1 D-1 F+2 D+1 B+3 C+1 B-2 D-1 C-2 D+1 C+1 B+1 D-1 C+1 F-1 D+1 B+1 B-3 C-1 B+3 B-2 B+1 D-1 B-1 A-1 B+1 C+1 D+1 F+1 B+1 C-1 B-3 F-2 C+1 X+1 A-1 A+2 C-1 A-2 A-1 C-1 A+3 A-2 D-1 A+2 A-3 C+1 C+1 A+2 C-2 X+1 A+1 H-1 A-2 A+1 H-1 I-1 A+1 K-1 J-1 D+1 A-3 L-1 G+1 K-1 E+1 I-1 K+1 A+1 E-1 G-1 I+1 D-1 G+2 G-1 L+1 E+1 A+2 D+1 A-3 L-1 A+1 L+1 I-1 A-1 D-1 K-1 I+1 K+2 A+2 E-1 K-2 D+1 A-1 L-1 D-1 E+1 G+1 K+1 I-1 E+1 I+1 K-1 D+1 A+1 E-1 L-1 E+1 A-1 D-1 A+1 L+1 A-2 L-1 E-2 I-1 G-1 L+1 G+1 D+1 J-1 K+1 E+1 G-1 D-1 K-1 D+2 G+1 E+1 D-2 E-2 D+2 K+1 E+2 D-2 A+1 E-2 J+1 A-1 I+1 E+2 I-1 K-1 A+1 E-2 E+1 L-1 G-1 A-1 J-1 D+3 X+1 A+1 G+1 E-1 G-1 X-1 A-1 D-2 D+1 L+1 A+1 D-2 G+1 D+1 E+2 A-1 E-1 J+1 L-1 D-1 J-1 D+3 E-1 A+1 D-2 J+1 E+1 G-1 J-1 D+1 L+2 K+2 D-1 K-1 D-1 L-1 E-1 L+1 G-1 K-1 K+2 J+2 I+2 H+2 A-1 H-1 D+1 A+2 H+1 A+1 A-3 H-2 I-1 A+3 K-1 A-2 I+1 A-1 A+3 K+1 A-2 I-1 A+1 K-1 I+1 L-1 A+1 H+1 L+1 A-1 L-1 D-1 L+1 A-2 H-1 L-1 A+1 A+1 K-1 A-1 D+1 I-1 J-1 L-1 A+1 G+2 A-2 I-1 E+2 J-1 D+1 D+1 A+1 D-3 L+1 E-1 A-1 K+1 E-1 G-1 D+1 G-1 L+1 D+1 A+1 L-1 G+1 A-1 L+1 E+1 K+1 K-2 D-1 D-1 E-1 A+1 J+1 K+2 D+1 A-1 G-1 A+1 D-1 I+1 K-2 D+1 I-1 G+1 L-2 A-1 L+1 A+1 G+1 E+1 K+1 A-1 E+1 E-2 G-1 L+1 I+1 A+2 A-1 I-1 G-1 J-1 K-1 L-2 D+1 D+1 D-3 J+2 I+2 A+1 A-2 H+1 A+1 D+1 L+2 A-1 A+2 L-1 L-1 H-1 L+1 A-2 L-1 L+2 I-1 L-1 J-1 I-1 A+1 J-1 A-1 G+1 L+1 A+1 L-2 D+1 L+2 K+2 D-2 A-1 D+2 D-1 E+1 D-1 K-1 E-1 G-1 J+2 K-1 J-2 D+2 K+2 A+1 K-2 L-1 A-1 L-1 D+1 X+1 G+1 X+1
23	3	2	21	9	7	2	solved	1	\N	\N	3	2026-12-25 12:50:32.703491+00	\N	t	313	f	\N	335	2670	0.0006750360000182809	0.0006740640000000298	139264	\N	\N	C+1 C+1 B+1 C-1 F-1 C+1 D+1 C-1 B-1 C-1 C+2 B+2 F-1 C-1 X+1 C+1 A+4 A-3 C-1 A+2 X-1 F+1 B-1 B-2 D-1 C-1 B+1 C+1 F+1 A+1 F-1 C+1 C-2 F+1 D+1 B-1 A-1 F-1 F-1 C+2 A+1 D-1 C-2 D+1 X+2 H-1 A-2 D-1 H-1 K-1 D+1 A-1 I-1 L-1 J-1 A+1 A+2 G+1 G+1 A-3 A+2 K-1 E+2 D-1 L-1 A-2 E-1 A+2 G-1 A-1 L+2 K+2 A+2 K-1 E-1 G-1 A-3 D+1 A+2 L-1 J+1 L+1 D-1 I+1 D+1 A+1 L-1 D-1 I-1 D+1 L+1 J-1 G+1 A-2 K+1 K-2 L-2 G+1 A-1 I-1 G-1 A+1 D-1 I+1 L+2 A-1 L-2 G+1 G-2 I-1 G+2 L+1 G-1 D+1 J-1 G-1 J+1 L-1 L+2 J-1 J+2 K+1 J-1 K+1 J+1 I+2 H+2 X-1 A+1 C+1 A-1 D-1 A+2 C-1 X+1 D+1 H-2 I-1 A-1 K-2 L-2 L+1 A+1 D-1 K+1 A-1 A-1 L+1 K+1 K-2 L-2 D+1 A+2 L+2 J-1 A-1 I-1 J+1 L-2 J-1 G+2 J-1 D+1 L+1 E+2 A-1 E-1 D-1 D-1 A+1 J+1 E-1 I+1 L-1 I-1 E+2 A-1 J-1 D+1 L+1 D-1 A+1 D+1 E-2 J+1 E+1 L-1 J-1 L+1 G-1 D-1 L+1 D+1 K+1 D-1 E-1 G-1 A-1 D+2 A+1 G+1 A-1 D-1 D-1 K+1 D+1 K-2 L-2 D+1 G-1 D+1 A+1 G+1 A-1 E+1 A+1 G+1 E-1 D-3 L+1 A-1 G-2 D+2 G+1 D-2 L+1 G-1 D+2 G+1 E+1 D-2 J+1 L-1 D+1 A+1 L-1 I+1 G+1 A-1 G-1 A+2 L+1 G+1 L-1 E+1 A-2 I-1 E-1 J-1 G-1 J+1 D-1 J-1 A+1 D+1 E-1 G-1 L+2 D-1 J+2 K+1 D+1 L-1 D-1 J-1 L+1 G+1 A-1 I+1 D+1 A+2 D-1 K+1 D+1 E+1 A-2 A+3 A-2 I-1 D-1 K-2 E-1 L-1 J-1 L+1 K+2 D+1 J+1 K-1 K-1 E+1 A-1 J-1 K+1 D+1 A+1 K+1 K-2 L-2 L+1 A-1 L-1 G+1 E+1 E-2 D+1 E+2 X+1 F+1 B+1 E-2 B-1 X+1
24	3	3	21	9	7	3	solved	1	\N	\N	3	2026-12-25 12:50:32.71448+00	\N	t	427	f	\N	471	3695	0.0007142200000203047	0.0007151810000001202	139264	\N	\N	F-1 D+1 C+2 B+1 F+1 B-1 D-1 B+1 C-1 B-1 F-1 C+1 B+1 C-1 D+1 B+1 F+1 F-2 C+1 X+1 A+3 A+1 A-2 A-1 C-1 A+3 X-1 A-1 F+2 B-1 F-1 B-1 B-1 B+3 A+1 C+1 B-3 F+1 B+3 B-1 F-1 C-1 F+1 B-1 D-1 B+1 F-1 B-2 C+1 B+2 A-1 B-1 C-1 B-1 F-1 A+1 F+2 C-1 D+1 F-1 B+1 F+1 A-1 F-1 C+2 F+1 B-1 C-2 D-1 F-1 F-1 D+1 X+2 X-1 A-1 C+1 A+1 A-2 C-1 X+1 H-1 K-1 A+1 H-1 A+2 K+1 H+1 D-1 H+1 A-2 D+1 A+2 X-2 C+1 F+2 A-1 D-1 B+1 C+1 B+1 B-2 A+1 B+1 F-1 D+1 C-1 D-1 C-1 B-1 F-1 X+1 C+1 A-3 A+2 C-1 C+2 A+1 D+1 X-1 D-1 A-1 D+1 X+1 A-1 A-1 D-1 C-2 X+1 H-2 H+1 A+1 K-2 A+1 L-1 L-1 A-2 L+1 K+1 A+1 D+1 H-1 I-1 K-1 A+1 L-1 L+2 K+1 A-2 K+1 I+1 K-1 K-1 L-2 A+2 D-1 I-1 A-2 I-1 J-1 A+1 G+2 E+2 A-1 D+1 L+1 E-1 A+1 D-1 J-1 D+2 E+1 E-2 K+1 D-1 G-1 D-1 L+1 E+1 D+1 K-1 D+1 E-1 K+2 G-1 K-2 K+1 D-2 K-1 K+2 J+1 I+1 A+1 J+1 A-1 A+2 D+1 K-1 A-2 J-1 A-1 L-1 A+2 G+1 E+1 K-1 D-1 E-1 G+1 E+1 K+1 E+1 A+1 E-2 E+1 D+1 E-1 G-2 L+1 D-1 J+1 L-1 A-3 K-1 A+2 J-1 A-2 L+1 K+1 I-1 G+1 J-1 K-1 D+2 E+1 L-2 L+1 G+1 E+1 D-1 A+1 J+1 D-1 I+1 A-1 E-2 A+1 D+1 L-1 G-2 J+1 I-1 L+2 K+2 K-1 L-1 A-1 D-1 L+1 A+1 K-1 J-1 D+1 J-1 L-2 J+1 G+2 G-1 A-1 D-1 I+1 D+1 A+2 L+1 A-2 G+1 K+1 I-1 K-1 A+1 D-1 J-1 E+2 K+1 A-1 J+1 E-2 E+1 A+1 G-1 E-1 A-1 G-1 D+1 K-1 A+1 J+1 J-2 A-1 G+1 K+1 E+1 J+1 G+1 A+1 G-1 L+1 D-1 E-1 D+1 K-1 E+1 K+2 J-1 A-1 D+1 E-1 G-1 K-2 L-2 D-2 G+2 J+1 E+1 D+1 E-1 J-1 G-1 E+1 J+1 D-1 L+1 L+1 E-1 L-1 A+1 L+1 L-2 E+1 L+1 D+1 I+1 A-1 G+1 D-1 K+1 E-1 E+2 D+1 A+3 A-1 K-1 E-1 A-1 L-1 A-1 E+1 L+1 A+1 L-1 A+1 E-2 G-2 L+1 A-2 J+1 L+1 I-1 J-1 K+1 J-1 A+1 K+1 G+1 K-1 K-1 A-1 E+1 D-1 L-1 D+1 G+1 D-1 K+1 G-1 J+1 I+1 A+1 K-1 G+1 L-1 E-1 A+1 G-2 A-1 L+2 D+1 K+2 A+1 A-2 I-1 A+1 K-1 D-1 L-1 J-1 D+1 D+1 K-1 G+1 L-1 A-1 G+1 D+1 X+1 G-1 A+1 G+1 F+1 E+2 E-1 A-1 E+1 B+1 E-2 A-1 A+2 X+1
21	3	0	21	9	7	0	solved	1	\N	\N	3	2026-12-25 12:50:33.289214+00	\N	t	287	f	\N	289	2259	0.004558710999958748	0.0031781080000001793	139264	\N	\N	D+1 F-1 C+2 B+1 F+1 B-1 B+2 F-2 F+1 C-1 B-2 F+1 D-1 B+1 D+1 B+1 F-2 X+1 A+4 X-1 F+1 B-3 C-1 C+2 B+3 B-2 C-1 D-1 B-1 B+2 C+1 B-2 B+1 A-1 C-1 D+1 B-1 B+2 F+1 C+1 F-1 B+1 B-2 F+1 B-1 D-1 C-2 B+1 C+2 A+1 C-1 C-1 B-1 D+1 F-2 C+2 F+2 C-1 B+1 B+1 B+1 C+1 B-1 D-1 C-1 B-2 C+1 F-2 C-2 F+1 B+1 A-1 D+1 A+1 F+1 A-1 C+1 D-1 B+1 C+1 F-1 C-1 B-2 C+1 F-1 X+1 A+1 C-2 X+1 D+1 A-2 D-1 H-1 K-1 H-1 D+1 A+1 D-1 H+1 K+1 A+1 A-3 H+1 X-1 C+2 C-1 D+1 A+1 D-1 C+1 C-2 A+1 X+1 H-2 A-1 D+1 A+2 D-1 A-3 I-1 K-2 L-2 J-1 L+2 K+2 G+1 A+2 D+1 E+1 D-1 A-1 A-1 I-1 E-1 J-1 A+1 D+2 D-1 E+1 J+1 K-2 J-1 L-1 L-1 J+1 E-1 J-1 G-1 J+2 J-1 G+2 J-1 D-1 E+2 D+1 A-1 D+1 L+1 E-1 A+1 G-1 K+1 L+1 A-1 E-1 D-1 D-1 L-1 K-1 D+2 G+1 D-2 E+2 L-1 E-1 D+1 J+1 E-1 G-1 E+1 D-1 L+2 E-1 L-2 A+1 J-1 E+1 J+1 L+2 I+1 E-1 K+1 A+2 G-1 A-1 A-2 L-1 D+1 I-1 L+1 J+1 I+1 L-1 A+1 I+1 A+1 A-2 H+1 A+3 L+1 D-1 L-1 H-1 A-2 A+1 K-1 L+1 D+1 A-2 H+1 L-1 H-1 I-1 A+2 L+1 D-1 L-1 J-1 A-1 A-1 D+1 A+2 G+1 G+1 A-2 L-1 D-1 A+1 E+2 A-1 L+1 I-1 E-2 I+1 K+1 A+3 E+2 A-1 E-2 G-2 A+1 J+1 L+1 A-3 L-1 A+2 D+1 A+1 J-1 G+1 A-3 G+1 I-1 J-1 D-1 D+2 E+2 A+1 K-1 D-2 D+1 A-1 E-2 E+1 G-1 L-1 D+2 X+1 F+1 B+1 A-1 E-1 A+1 B-1 G+1 A+1 X+1
26	4	1	23	1	8	0	solved	1	\N	\N	4	2026-12-25 12:50:38.570748+00	\N	t	20	f	\N	287536	0	2.988616234999995	2.965250234	79220736	\N	\N	D R D L U U R D R U L L D R U R D L D R
25	4	0	22	5	8	0	solved	1	\N	\N	4	2026-12-25 12:50:35.586769+00	\N	t	12	f	\N	11250	0	0.07226552000003039	0.070345131	5525504	\N	\N	D D L L U R U L D D R R
27	5	0	24	5	9	10	cancelled	0	\N	\N	\N	2026-12-25 12:50:43.13966+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
31	5	4	24	5	9	12	cancelled	0	\N	\N	\N	2026-12-25 12:50:43.13966+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
29	5	2	24	5	9	11	cancelled	0	\N	\N	\N	2026-12-25 12:50:43.13966+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
28	5	1	25	1	9	10	cancelled	0	\N	\N	\N	2026-12-25 12:50:43.13966+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
32	5	5	25	1	9	12	cancelled	0	\N	\N	\N	2026-12-25 12:50:43.13966+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
30	5	3	25	1	9	11	cancelled	0	\N	\N	\N	2026-12-25 12:50:43.13966+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
33	6	0	26	6	7	20	queued	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
34	6	1	27	7	7	20	queued	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
35	6	2	28	2	7	20	queued	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
\.


--
-- Data for Name: solvers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.solvers (id, digest, family, name, params, spec, version, randomised, plugin) FROM stdin;
1	6430b526a1e7c6ebc8b458b5f80c6446	bloxorz	bfs	{}	bfs	1	f	f
2	fa78342ad51a910c5cc85928c995b2e6	rushhour	bfs	{}	bfs	1	f	f
3	6feb2229b14a748738aabd6b3bced763	tiles	bfs	{}	bfs	1	f	f
7	9be90d716741d3f45338610337ab7c7c	rushhour	dfs	{}	dfs	1	t	f
8	f3e27bc70b6173e6b820307c904d8175	tiles	explorer	{"tries": 3}	explorer	e56aa6d5f604e4b6	t	t
9	0f96bb8dc972dff7e09e332c8ebf958a	tiles	dfs	{}	dfs	1	t	f
\.


--
-- Data for Name: sources; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sources (id, batch_id, puzzle_id, path, number, name, format, labels) FROM stdin;
1	1	4	examples/bloxorz/stages.txt	1	TESTCASE1	testcase	
2	1	3	examples/bloxorz/stages.txt	2	TESTCASE2	testcase	
3	1	6	examples/rushhour/car-parks.txt	1	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
4	1	7	examples/rushhour/car-parks.txt	2	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
5	1	2	examples/rushhour/car-parks.txt	3	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
6	1	8	examples/rushhour/ferry-deck-7x7.csv	1	\N	course-xy	[1,"X","A","B","C","D","E","F","G","H","I","J","K","L","M","N","O","P","Q"]
7	1	9	examples/rushhour/market-day-6x6.csv	1	\N	course	[0,"X","A","B","C","D","E","F","G","H","I","J","K","L"]
8	1	5	examples/tiles/eight.txt	1	warm-up	tile-lines	
9	1	1	examples/tiles/eight.txt	2	shuffled	tile-lines	
10	1	10	examples/tiles/fifteen.txt	1	\N	tile-grid	
11	2	4	examples/bloxorz/stages.txt	1	TESTCASE1	testcase	
12	2	3	examples/bloxorz/stages.txt	2	TESTCASE2	testcase	
13	2	6	examples/rushhour/car-parks.txt	1	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
14	2	7	examples/rushhour/car-parks.txt	2	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
15	2	2	examples/rushhour/car-parks.txt	3	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
16	2	8	examples/rushhour/ferry-deck-7x7.csv	1	\N	course-xy	[1,"X","A","B","C","D","E","F","G","H","I","J","K","L","M","N","O","P","Q"]
17	2	9	examples/rushhour/market-day-6x6.csv	1	\N	course	[0,"X","A","B","C","D","E","F","G","H","I","J","K","L"]
18	2	5	examples/tiles/eight.txt	1	warm-up	tile-lines	
19	2	1	examples/tiles/eight.txt	2	shuffled	tile-lines	
20	2	10	examples/tiles/fifteen.txt	1	\N	tile-grid	
21	3	9	examples/rushhour/market-day-6x6.csv	1	\N	course	[0,"X","A","B","C","D","E","F","G","H","I","J","K","L"]
22	4	5	examples/tiles/eight.txt	1	warm-up	tile-lines	
23	4	1	examples/tiles/eight.txt	2	shuffled	tile-lines	
24	5	5	examples/tiles/eight.txt	1	warm-up	tile-lines	
25	5	1	examples/tiles/eight.txt	2	shuffled	tile-lines	
26	6	6	examples/rushhour/car-parks.txt	1	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
27	6	7	examples/rushhour/car-parks.txt	2	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
28	6	2	examples/rushhour/car-parks.txt	3	\N	rushhour-lines	[0,"A","B","C","D","E","F","G","H","I","J","K","L","M","N"]
\.


--
-- Data for Name: workers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.workers (id, name, host, processor, version, slots, queues, plugins, started_at, alive_until) FROM stdin;
1	vm-4d5224	vm	AMD EPYC	0.1.0	2	[]	[]	2026-12-25 12:50:21.514197+00	2026-12-25 12:50:24.572984+00
2	vm-cab764	vm	AMD EPYC	0.1.0	1	[]	[]	2026-12-25 12:50:26.476281+00	2026-12-25 12:50:28.84588+00
3	vm-ee9d26	vm	AMD EPYC	0.1.0	2	[]	[]	2026-12-25 12:50:30.677215+00	2026-12-25 12:50:33.318156+00
4	vm-f809d5	vm	AMD EPYC	0.1.0	2	[]	["explorer@e56aa6d5f604e4b6"]	2026-12-25 12:50:35.326916+00	2026-12-25 12:50:38.607501+00
\.


--
-- Name: batches_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.batches_id_seq', 6, true);


--
-- Name: puzzles_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.puzzles_id_seq', 28, true);


--
-- Name: runs_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.runs_id_seq', 35, true);


--
-- Name: solvers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.solvers_id_seq', 10, true);


--
-- Name: sources_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sources_id_seq', 28, true);


--
-- Name: workers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.workers_id_seq', 4, true);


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
-- Name: ix_batches_finished_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_finished_at ON public.batches USING btree (finished_at);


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

