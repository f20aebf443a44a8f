PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO message VALUES('msg_2b22725230014Y8OVkqvy3rrmQ','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285239587,1798285271159,'{"role":"user","time":{"created":1798285239587},"agent":"build","model":{"providerID":"scripted","modelID":"scripted"},"summary":{"diffs":[{"file":"src/price.sh","patch":"Index: src/price.sh\n===================================================================\n--- src/price.sh\t\n+++ src/price.sh\t\n@@ -1,3 +1,3 @@\n total() {\n-  echo $(( $1 - $2 ))\n+  echo $(( $1 + $2 ))\n }\n","additions":1,"deletions":1,"status":"modified"}]}}');
INSERT INTO message VALUES('msg_2b2275b14001GnUOlSF8ldY7YX','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285253396,1798285267029,'{"parentID":"msg_2b22725230014Y8OVkqvy3rrmQ","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"scripted","providerID":"scripted","time":{"created":1798285253396,"completed":1798285267017},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2b227906a001EeMh20IS37WMaL','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285267050,1798285268073,'{"parentID":"msg_2b22725230014Y8OVkqvy3rrmQ","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"scripted","providerID":"scripted","time":{"created":1798285267050,"completed":1798285268060},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2b2279484001d6KZBA5ovZgd42','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285268100,1798285269358,'{"parentID":"msg_2b22725230014Y8OVkqvy3rrmQ","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"scripted","providerID":"scripted","time":{"created":1798285268100,"completed":1798285269350},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2b22799900013S0FeQsXGR43IO','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285269392,1798285270706,'{"parentID":"msg_2b22725230014Y8OVkqvy3rrmQ","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"scripted","providerID":"scripted","time":{"created":1798285269392,"completed":1798285270674},"finish":"tool-calls"}');
INSERT INTO message VALUES('msg_2b2279ec8001LhJZoy2otEQ43U','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285270728,1798285270761,'{"parentID":"msg_2b22725230014Y8OVkqvy3rrmQ","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0,"tokens":{"input":0,"output":0,"reasoning":0,"cache":{"read":0,"write":0}},"modelID":"scripted","providerID":"scripted","time":{"created":1798285270728}}');
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO part VALUES('prt_2b227255a001xtikDCi0ZMZsK5','msg_2b22725230014Y8OVkqvy3rrmQ','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285240323,1798285240351,'{"type":"text","text":"\"Fix the failing total test, then commit.\""}');
INSERT INTO part VALUES('prt_2b227255a001xtikDCi0ZMZsK5stateport','msg_2b22725230014Y8OVkqvy3rrmQ','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285240375,1798285240393,'{"type":"text","synthetic":true,"text":"Stateport records this project''s work for the next agent. Note what it should know: `stateport mark -t decision|failed|next \"...\"`."}');
INSERT INTO part VALUES('prt_2b22789b6001Reo1l1olI5gwNO','msg_2b2275b14001GnUOlSF8ldY7YX','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285265334,1798285265336,'{"snapshot":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","type":"step-start"}');
INSERT INTO part VALUES('prt_2b22789da001gldc1glCw0wB4g','msg_2b2275b14001GnUOlSF8ldY7YX','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285265370,1798285266577,'{"type":"tool","tool":"bash","callID":"call_18f4caebcb5aece6","state":{"status":"completed","input":{"command":"sh test.sh","description":"Run it"},"output":"FAIL: total 2 3 is not 5\n","metadata":{"output":"FAIL: total 2 3 is not 5\n","exit":3,"truncated":false},"title":"sh test.sh","time":{"start":1798285265480,"end":1798285266561}}}');
INSERT INTO part VALUES('prt_2b2278f27001Ae0RlS90d70WpN','msg_2b2275b14001GnUOlSF8ldY7YX','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285266727,1798285266728,'{"reason":"tool-calls","snapshot":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","type":"step-finish","tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO part VALUES('prt_2b2279244001bOKEc3iT5uharI','msg_2b227906a001EeMh20IS37WMaL','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285267524,1798285267536,'{"snapshot":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","type":"step-start"}');
INSERT INTO part VALUES('prt_2b2279256001fqCT15wUYjCOfT','msg_2b227906a001EeMh20IS37WMaL','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285267542,1798285267757,'{"type":"tool","tool":"read","callID":"call_18f4caec4f80ded2","state":{"status":"completed","input":{"filePath":"/home/dev/shop/src/price.sh"},"output":"<path>/home/dev/shop/src/price.sh</path>\n<type>file</type>\n<content>\n1: total() {\n2:   echo $(( $1 - $2 ))\n3: }\n\n(End of file - total 3 lines)\n</content>","metadata":{"preview":"total() {\n  echo $(( $1 - $2 ))\n}","truncated":false,"loaded":[],"display":{"type":"file","path":"/home/dev/shop/src/price.sh","text":"total() {\n  echo $(( $1 - $2 ))\n}","lineStart":1,"lineEnd":3,"totalLines":3,"truncated":false}},"title":"src/price.sh","time":{"start":1798285267592,"end":1798285267749}}}');
INSERT INTO part VALUES('prt_2b227938c001T26tGhWeIUFN7n','msg_2b227906a001EeMh20IS37WMaL','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285267852,1798285267870,'{"reason":"tool-calls","snapshot":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","type":"step-finish","tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO part VALUES('prt_2b22795be001jZr3Biuka7YrVe','msg_2b2279484001d6KZBA5ovZgd42','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285268414,1798285268429,'{"snapshot":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","type":"step-start"}');
INSERT INTO part VALUES('prt_2b22795ce001p18QTF01Gskrh6','msg_2b2279484001d6KZBA5ovZgd42','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285268430,1798285268800,'{"type":"tool","tool":"edit","callID":"call_18f4caec82feddcd","state":{"status":"completed","input":{"filePath":"/home/dev/shop/src/price.sh","newString":"  echo $(( $1 + $2 ))","oldString":"  echo $(( $1 - $2 ))"},"output":"Edit applied successfully.","metadata":{"diagnostics":{},"diff":"Index: /home/dev/shop/src/price.sh\n===================================================================\n--- /home/dev/shop/src/price.sh\n+++ /home/dev/shop/src/price.sh\n@@ -1,3 +1,3 @@\n total() {\n-  echo $(( $1 - $2 ))\n+  echo $(( $1 + $2 ))\n }\n","filediff":{"file":"/home/dev/shop/src/price.sh","patch":"Index: /home/dev/shop/src/price.sh\n===================================================================\n--- /home/dev/shop/src/price.sh\n+++ /home/dev/shop/src/price.sh\n@@ -1,3 +1,3 @@\n total() {\n-  echo $(( $1 - $2 ))\n+  echo $(( $1 + $2 ))\n }\n","additions":1,"deletions":1},"truncated":false},"title":"src/price.sh","time":{"start":1798285268506,"end":1798285268775}}}');
INSERT INTO part VALUES('prt_2b2279845001FwxJOSc5ybAovw','msg_2b2279484001d6KZBA5ovZgd42','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285269061,1798285269063,'{"reason":"tool-calls","snapshot":"2c8d5a163147948604b31e8995f0701ab320b206","type":"step-finish","tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO part VALUES('prt_2b227993f001QHLGotul87wtPv','msg_2b2279484001d6KZBA5ovZgd42','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285269312,1798285269329,'{"type":"patch","hash":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","files":["/home/dev/shop/src/price.sh"]}');
INSERT INTO part VALUES('prt_2b2279ac9001bwZJU2fcoS04A3','msg_2b22799900013S0FeQsXGR43IO','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285269706,1798285269715,'{"snapshot":"2c8d5a163147948604b31e8995f0701ab320b206","type":"step-start"}');
INSERT INTO part VALUES('prt_2b2279add001BYVE85p1DgwbN7','msg_2b22799900013S0FeQsXGR43IO','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285269725,1798285270403,'{"type":"tool","tool":"bash","callID":"call_18f4caecd18a53e7","state":{"status":"completed","input":{"command":"sh test.sh","description":"Run it"},"output":"PASS\n","metadata":{"output":"PASS\n","exit":0,"truncated":false},"title":"sh test.sh","time":{"start":1798285269758,"end":1798285270402}}}');
INSERT INTO part VALUES('prt_2b2279e10001xTRkeRzEML2Fd0','msg_2b22799900013S0FeQsXGR43IO','ses_d4dd8dd73ffepxFBaoOfasaYMD',1798285270554,1798285270570,'{"reason":"tool-calls","snapshot":"2c8d5a163147948604b31e8995f0701ab320b206","type":"step-finish","tokens":{"total":2,"input":1,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO session VALUES('ses_d4dd8dd73ffepxFBaoOfasaYMD','46852d13bdec339535e2cb94d42e15f62131d800',NULL,NULL,'quiet-comet','/home/dev/shop','','## Objective','1.19.5',NULL,0,0,0,NULL,NULL,0.0,4,4,0,0,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"}]','build','{"id":"scripted","providerID":"scripted","variant":"default"}',1798285238924,1798285270801,NULL,NULL);
COMMIT;
