-- The gradebook of a class of two, as format version 1 stored it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('cb582f6a55e4438bbd38dfabe0139622','exam',NULL,'mlnotes');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('6b4ce2aa612a426a9afcc17c4a82f10d','double','2e8000ef16d2496e82097c635d59461f','SolutionCell');
INSERT INTO "base_cell" VALUES('268e021d8bfe4350b5e6a4fb7433a0c9','test_double','2e8000ef16d2496e82097c635d59461f','GradeCell');
INSERT INTO "base_cell" VALUES('13d533ce632c48cc8be2eddd87073869','why','2e8000ef16d2496e82097c635d59461f','GradeCell');
INSERT INTO "base_cell" VALUES('879e80a2a3134d73997994295a7a60ff','why','2e8000ef16d2496e82097c635d59461f','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('4b70b8c739bb46f39eb778066eb401a5','490fe964a596499aab58214cc9b0d8bd','6b4ce2aa612a426a9afcc17c4a82f10d',NULL,NULL);
INSERT INTO "comment" VALUES('5eeca21ed8924783bfc6cf05bc4cdc60','490fe964a596499aab58214cc9b0d8bd','879e80a2a3134d73997994295a7a60ff',NULL,'Well put.');
INSERT INTO "comment" VALUES('94808c6d162b44ef9b26114eb271b7c9','7fe708ccc75548bf8b7f038e53757ed6','6b4ce2aa612a426a9afcc17c4a82f10d',NULL,NULL);
INSERT INTO "comment" VALUES('aa233c6456d043608813aab688177a05','7fe708ccc75548bf8b7f038e53757ed6','879e80a2a3134d73997994295a7a60ff','No response.',NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('mlnotes');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('df69e47eda2f49cf8eaa1499cc51fe3b','490fe964a596499aab58214cc9b0d8bd','268e021d8bfe4350b5e6a4fb7433a0c9',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('03fa7850f91e432cb3293a1d9a6ef844','490fe964a596499aab58214cc9b0d8bd','13d533ce632c48cc8be2eddd87073869',NULL,1.5,NULL,0);
INSERT INTO "grade" VALUES('6e4bc8c753804c3fa65be77472681926','7fe708ccc75548bf8b7f038e53757ed6','268e021d8bfe4350b5e6a4fb7433a0c9',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('66d993e3cc7e486793ab7074f851557e','7fe708ccc75548bf8b7f038e53757ed6','13d533ce632c48cc8be2eddd87073869',0.0,NULL,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('268e021d8bfe4350b5e6a4fb7433a0c9',3.0,'code');
INSERT INTO "grade_cells" VALUES('13d533ce632c48cc8be2eddd87073869',2.0,'markdown');
CREATE TABLE mlnotes_file (
	id VARCHAR(32) NOT NULL, 
	account TEXT, 
	path TEXT, 
	digest TEXT, 
	"key" TEXT, 
	problem TEXT, 
	note TEXT, 
	attempt BIGINT, 
	modified BIGINT, 
	late BOOLEAN, 
	blank BOOLEAN, 
	batch INTEGER, 
	timestamp DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "mlnotes_file" VALUES('0e403c87a1b14a8a2ecd','one','one/exam.ipynb','d9f305cc1f6c4b522b2c','exam/exam','','',0,1709294400,0,0,1,NULL);
INSERT INTO "mlnotes_file" VALUES('0ad451111ee7ac069fdd','two','two/exam.ipynb','e7e159fc4702cb40844b','exam/exam','','',0,1709294400,0,0,1,NULL);
CREATE TABLE mlnotes_person (
	account VARCHAR(128) NOT NULL, 
	student TEXT, 
	name TEXT, 
	lms TEXT, 
	PRIMARY KEY (account)
);
INSERT INTO "mlnotes_person" VALUES('one','one','one','');
INSERT INTO "mlnotes_person" VALUES('two','two','two','');
CREATE TABLE mlnotes_run (
	account VARCHAR(256) NOT NULL, 
	"key" VARCHAR(256) NOT NULL, 
	file TEXT, 
	stamp TEXT, 
	trouble TEXT, 
	notes JSON, 
	cells JSON, 
	PRIMARY KEY (account, "key")
);
INSERT INTO "mlnotes_run" VALUES('one','exam/exam','0e403c87a1b14a8a2ecd','6b244dc9a72a6c559a0d','','[]','{"test_double": {"passed": true, "mistake": null, "text": "", "answers": {"double": "def double(x):\n    return 2 * x"}, "marked": "e4c86a6af9b9e8aef899"}, "why": {"passed": null, "mistake": null, "text": "", "answers": {"why": "Because."}, "marked": "17e9b05cace18617503a"}}');
INSERT INTO "mlnotes_run" VALUES('two','exam/exam','0ad451111ee7ac069fdd','6b244dc9a72a6c559a0d','','[]','{"test_double": {"passed": false, "mistake": null, "text": "ModuleNotFoundError: No module named ''absent''\n  line 1: assert double(1) == 2", "answers": {"double": "def double(x):\n    return __import__(''absent'').twice(x)"}, "marked": "eb0fc6aa2da269a58f6c"}, "why": {"passed": null, "mistake": null, "text": "", "answers": {"why": "YOUR ANSWER HERE"}, "marked": "c71693afcf8a145b2cdc"}}');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('2e8000ef16d2496e82097c635d59461f','exam','cb582f6a55e4438bbd38dfabe0139622','{"name": "python3", "display_name": "Python 3", "language": "python"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('6b4ce2aa612a426a9afcc17c4a82f10d');
INSERT INTO "solution_cells" VALUES('879e80a2a3134d73997994295a7a60ff');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('7fcd70f1cc8940dc8ac24872db429103','double','code',0,'def double(x):
    # YOUR CODE HERE
    raise NotImplementedError()','c057dcaa0110547c0d8860f1f6bbe486','2e8000ef16d2496e82097c635d59461f');
INSERT INTO "source_cell" VALUES('c33c8977784a4e528028a65113f7007f','test_double','code',1,'assert double(1) == 2
### BEGIN HIDDEN TESTS
assert double(1234) == 2468, ''classified''
### END HIDDEN TESTS','2a1ca34ff804b44c962b9e0278d0cf7b','2e8000ef16d2496e82097c635d59461f');
INSERT INTO "source_cell" VALUES('518f7379a68849f39a5328c04dcf9c9a','why','markdown',0,'YOUR ANSWER HERE','91ce647a1fea1c5e62da5f8372244719','2e8000ef16d2496e82097c635d59461f');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('one',NULL,'one',NULL,NULL);
INSERT INTO "student" VALUES('two',NULL,'two',NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('bfd0ef4a2f724ae692009eedf66c127d','cb582f6a55e4438bbd38dfabe0139622','one',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('d2226100173b41b390d1291e60018296','cb582f6a55e4438bbd38dfabe0139622','two',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('490fe964a596499aab58214cc9b0d8bd','bfd0ef4a2f724ae692009eedf66c127d','2e8000ef16d2496e82097c635d59461f',0,NULL);
INSERT INTO "submitted_notebook" VALUES('7fe708ccc75548bf8b7f038e53757ed6','d2226100173b41b390d1291e60018296','2e8000ef16d2496e82097c635d59461f',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
CREATE INDEX mlnotes_grade ON grade (notebook_id);
CREATE INDEX mlnotes_comment ON comment (notebook_id);
COMMIT;
