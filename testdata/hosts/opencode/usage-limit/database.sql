PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE `session_message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `seq` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_session_message_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
INSERT INTO session_message VALUES('msg_2b2261334001Tyn5Jkn1fk7jaO','ses_d4dd9fc71ffepnQIU67h3DcUFK','synthetic',5,1798285169613,1798285169632,'{"time":{"created":1798285169613},"text":"Stateport records this project''s work for the next agent. Note what it should know: `stateport mark -t decision|failed|next \"...\"`."}');
INSERT INTO session_message VALUES('msg_2b2260bb00013ViQKQfAvJeND2','ses_d4dd9fc71ffepnQIU67h3DcUFK','user',6,1798285169641,1798285169643,'{"time":{"created":1798285169641},"text":"\"Fix the failing total test, then commit.\"","files":[]}');
INSERT INTO session_message VALUES('msg_2b226149a001N4fkIpuUEP32dl','ses_d4dd9fc71ffepnQIU67h3DcUFK','assistant',9,1798285169877,1798285171266,'{"time":{"created":1798285169877,"streamed":1798285170540,"completed":1798285171253},"agent":"build","model":{"id":"scripted","providerID":"scripted"},"content":[{"type":"tool","id":"call_18f4cad597c056ba","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"sh test.sh"},"content":[{"type":"text","text":"FAIL: total 2 3 is not 5\n"},{"type":"text","text":"Exited with code 3"}],"metadata":{"status":"completed","truncated":false,"exit":3}},"time":{"created":1798285170435,"ran":1798285170517,"completed":1798285171169}}],"snapshot":{"start":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","end":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":1,"output":1,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO session_message VALUES('msg_2b2261a99001B9XDpusV2Rs85Y','ses_d4dd9fc71ffepnQIU67h3DcUFK','assistant',16,1798285171401,1798285171853,'{"time":{"created":1798285171401,"streamed":1798285171624,"completed":1798285171832},"agent":"build","model":{"id":"scripted","providerID":"scripted"},"content":[{"type":"tool","id":"call_18f4cad5f02dfb24","name":"read","executed":false,"state":{"status":"completed","input":{"path":"/home/dev/shop/src/price.sh"},"content":[{"type":"text","text":"Read file /home/dev/shop/src/price.sh, lines 1-3\n1: total() {\n2:   echo $(( $1 - $2 ))\n3: }"}],"metadata":{"truncated":false}},"time":{"created":1798285171571,"ran":1798285171607,"completed":1798285171729}}],"snapshot":{"start":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","end":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":1,"output":1,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO session_message VALUES('msg_2b2261cce001JqgthjM69v846k','ses_d4dd9fc71ffepnQIU67h3DcUFK','assistant',23,1798285171974,1798285172567,'{"time":{"created":1798285171974,"streamed":1798285172200,"completed":1798285172551},"agent":"build","model":{"id":"scripted","providerID":"scripted"},"content":[{"type":"tool","id":"call_18f4cad6121bd0b4","name":"edit","executed":false,"state":{"status":"completed","input":{"newString":"  echo $(( $1 + $2 ))","oldString":"  echo $(( $1 - $2 ))","path":"/home/dev/shop/src/price.sh"},"content":[{"type":"text","text":"Edited src/price.sh (1 replacement)"}],"metadata":{"files":[{"file":"src/price.sh","patch":"Index: src/price.sh\n===================================================================\n--- src/price.sh\n+++ src/price.sh\n@@ -1,3 +1,3 @@\n total() {\n-  echo $(( $1 - $2 ))\n+  echo $(( $1 + $2 ))\n }\n","status":"modified","additions":1,"deletions":1}],"truncated":false}},"time":{"created":1798285172129,"ran":1798285172179,"completed":1798285172368}}],"snapshot":{"start":"b1e6b513538fbe8ac6d6e2535ecd2902333224be","end":"2c8d5a163147948604b31e8995f0701ab320b206","files":["src/price.sh"]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":1,"output":1,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO session_message VALUES('msg_2b2261f9e001WOY55OQ3JWtSls','ses_d4dd9fc71ffepnQIU67h3DcUFK','assistant',30,1798285172668,1798285173450,'{"time":{"created":1798285172668,"streamed":1798285172936,"completed":1798285173439},"agent":"build","model":{"id":"scripted","providerID":"scripted"},"content":[{"type":"tool","id":"call_18f4cad63b4ac571","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"sh test.sh"},"content":[{"type":"text","text":"PASS\n"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798285172827,"ran":1798285172918,"completed":1798285173362}}],"snapshot":{"start":"2c8d5a163147948604b31e8995f0701ab320b206","end":"2c8d5a163147948604b31e8995f0701ab320b206","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":1,"output":1,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO session_message VALUES('msg_2b226230f0017HcxRsht7Q9Llo','ses_d4dd9fc71ffepnQIU67h3DcUFK','assistant',37,1798285173562,1798285173784,'{"time":{"created":1798285173562,"completed":1798285173769},"agent":"build","model":{"id":"scripted","providerID":"scripted"},"content":[],"snapshot":{"start":"2c8d5a163147948604b31e8995f0701ab320b206","end":"2c8d5a163147948604b31e8995f0701ab320b206","files":[]},"finish":"error","error":{"type":"provider.quota","message":"You exceeded your current quota.","status":429,"response":{"body":"{\"error\":{\"code\":\"insufficient_quota\",\"message\":\"You exceeded your current quota.\",\"type\":\"insufficient_quota\"}}"}}}');
INSERT INTO session_message VALUES('msg_2b22624240014wsbHS50eA1eIo','ses_d4dd9fc71ffepnQIU67h3DcUFK','idle',39,1798285173796,1798285173825,'{"time":{"created":1798285173796},"outcome":"failed","error":{"type":"provider.quota","message":"You exceeded your current quota.","status":429,"response":{"body":"{\"error\":{\"code\":\"insufficient_quota\",\"message\":\"You exceeded your current quota.\",\"type\":\"insufficient_quota\"}}"}}}');
CREATE TABLE `session_v2` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `fork_session_id` text,
          `fork_boundary` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text,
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
          `time_busy` integer,
          `time_idle` integer,
          `time_viewed` integer,
          `idle_outcome` text,
          `time_compacting` integer,
          `time_archived` integer,
          `time_suspended` integer,
          `resume_attempts` integer DEFAULT 0 NOT NULL,
          CONSTRAINT `fk_session_v2_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO session_v2 VALUES('ses_d4dd9fc71ffepnQIU67h3DcUFK','0c1a6334f6fbcca4fdb07df0ee795e58ab03410a',NULL,NULL,NULL,NULL,'happy-engine','/home/dev/shop','','## Objective','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,5,5,0,0,0,NULL,NULL,NULL,NULL,1798285166684,1798285173769,1798285169510,1798285173796,NULL,'failed',NULL,NULL,NULL,0);
COMMIT;
