CREATE VIRTUAL TABLE knowledge_words USING fts5(key, content, content='knowledge', content_rowid='id', tokenize='porter unicode61');
--> statement-breakpoint
CREATE TRIGGER knowledge_added AFTER INSERT ON knowledge BEGIN
  INSERT INTO knowledge_words (rowid, key, content) VALUES (new.id, new.key, new.content);
END;
--> statement-breakpoint
CREATE TRIGGER knowledge_changed AFTER UPDATE ON knowledge BEGIN
  INSERT INTO knowledge_words (knowledge_words, rowid, key, content) VALUES ('delete', old.id, old.key, old.content);
  INSERT INTO knowledge_words (rowid, key, content) VALUES (new.id, new.key, new.content);
END;
--> statement-breakpoint
CREATE TRIGGER knowledge_deleted AFTER DELETE ON knowledge BEGIN
  INSERT INTO knowledge_words (knowledge_words, rowid, key, content) VALUES ('delete', old.id, old.key, old.content);
END;
--> statement-breakpoint
CREATE VIRTUAL TABLE mention_words USING fts5(text, content='', contentless_delete=1);
--> statement-breakpoint
CREATE TRIGGER mention_added AFTER INSERT ON mentions BEGIN
  INSERT INTO mention_words (rowid, text) VALUES (new.id, new.text);
END;
--> statement-breakpoint
CREATE TRIGGER mention_deleted AFTER DELETE ON mentions BEGIN
  DELETE FROM mention_words WHERE rowid = old.id;
END;
--> statement-breakpoint
CREATE VIRTUAL TABLE transcript_words USING fts5(text, content='', contentless_delete=1);
--> statement-breakpoint
CREATE TRIGGER transcript_deleted AFTER DELETE ON transcripts BEGIN
  DELETE FROM transcript_words WHERE rowid = old.id;
END;
