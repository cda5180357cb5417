DROP TRIGGER knowledge_added;
--> statement-breakpoint
DROP TRIGGER knowledge_changed;
--> statement-breakpoint
DROP TRIGGER knowledge_deleted;
--> statement-breakpoint
DROP TABLE knowledge_words;
--> statement-breakpoint
CREATE VIRTUAL TABLE knowledge_words USING fts5(key, content, content='', contentless_delete=1, tokenize='porter unicode61');
--> statement-breakpoint
INSERT INTO knowledge_words (rowid, key, content) SELECT id, indexed_text(key), indexed_text(content) FROM knowledge;
--> statement-breakpoint
CREATE TRIGGER knowledge_added AFTER INSERT ON knowledge BEGIN
  INSERT INTO knowledge_words (rowid, key, content) VALUES (new.id, indexed_text(new.key), indexed_text(new.content));
END;
--> statement-breakpoint
CREATE TRIGGER knowledge_changed AFTER UPDATE ON knowledge BEGIN
  DELETE FROM knowledge_words WHERE rowid = old.id;
  INSERT INTO knowledge_words (rowid, key, content) VALUES (new.id, indexed_text(new.key), indexed_text(new.content));
END;
--> statement-breakpoint
CREATE TRIGGER knowledge_deleted AFTER DELETE ON knowledge BEGIN
  DELETE FROM knowledge_words WHERE rowid = old.id;
END;
--> statement-breakpoint
DROP TRIGGER mention_added;
--> statement-breakpoint
CREATE TRIGGER mention_added AFTER INSERT ON mentions BEGIN
  INSERT INTO mention_words (rowid, text) VALUES (new.id, indexed_text(new.text));
END;
--> statement-breakpoint
INSERT OR REPLACE INTO mention_words (rowid, text) SELECT id, indexed_text(text) FROM mentions WHERE indexed_text(text) != text;
--> statement-breakpoint
UPDATE transcripts SET indexed = 0 WHERE indexed = 1 AND indexed_text(text) != text;
