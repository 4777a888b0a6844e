-- A record in format 3. Never regenerate this: later versions must go on reading it.
PRAGMA application_id = 1397837134;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE details (seq INTEGER PRIMARY KEY, salt TEXT NOT NULL, detail TEXT NOT NULL);
INSERT INTO "details" VALUES(1,'Rw4PMZb-EUnrLbUBv7ZbaA','{"file":"/tmp/lab/toy.yaml","folders":["/tmp/lab/in"],"sites":[""]}');
INSERT INTO "details" VALUES(3,'UQFd8yJ-Y2aBUbalQnEoNA','{"site":"","path":"p1.csv","sha256":"af115637fc18f25c86038804a24e157f0e323fa534e9d752bf39d047be4cbf3f","since":1000.0,"absent":[["type","practise"]]}');
INSERT INTO "details" VALUES(4,'CJ5r2Uq8tdFsWgTwAm1DkQ','{"id":"p1","key":"p1"}');
INSERT INTO "details" VALUES(5,'MmT-DiTx-36AEJ_4XEFnPg','{"source":"p1","since":1000.0,"reading":{"rows":3,"scores":[[1.5,[11.5,10.0],[11.5,10.0]],[1.5,[11.5,10.0],[11.5,10.0]]],"words":[["type","practice",true,4]],"usable":2,"unused":2,"mark":"8b59ca40f9a7f994b85a06db","size":96}}');
INSERT INTO "details" VALUES(6,'F7mhP4dUj1l63xccGIeaeA','{"site":"","path":"p2.csv","sha256":"7c9de65d632404491868a814a9fdffe99e04138388e07cd1b4ed17f67ffc10f0","since":1000.0,"absent":[["type","practise"]]}');
INSERT INTO "details" VALUES(7,'s1zBNpyO1cTefmhxisFDIg','{"id":"p2","key":"p2"}');
INSERT INTO "details" VALUES(8,'4--gVjWVWehnhfN4mRHBUg','{"source":"p2","since":1000.0,"reading":{"rows":3,"scores":[[-1.25,[8.75,10.0],[8.75,10.0]],null],"left_out":{"1":"not meeting \u201cslow\u201d"},"words":[["type","practice",true,4]],"usable":2,"unused":2,"mark":"18ea2bd52b7ccec5c4545039","size":96}}');
INSERT INTO "details" VALUES(9,'NjjKDvyOhNcM8kzrfbhmxQ','{"site":"","path":"p3.csv","sha256":"5710ab59ad58120c2fbd4dbd5e5ba62dd7cc527391ad2b914eb582d1a24b7864","since":1000.0,"absent":[["type","practise"]]}');
INSERT INTO "details" VALUES(10,'dwdlzgBSODVCt873z9tsbg','{"id":"p3","key":"p3"}');
INSERT INTO "details" VALUES(11,'kIr6rmlHT9zjQQwrwrowbw','{"source":"p3","since":1000.0,"reading":{"rows":3,"scores":[[2.5,[12.5,10.0],[12.5,10.0]],[2.5,[12.5,10.0],[12.5,10.0]]],"words":[["type","practice",true,4]],"usable":2,"unused":2,"mark":"0e65477941a7773f13abeac5","size":96}}');
INSERT INTO "details" VALUES(12,'KgzX792o-ht6tZtNwD-HdA','{"site":"","path":"p4.csv","sha256":"5bdd3a1bf0ddab6ae1958ff91cbee9512f0fdb59487c6185950fcbe512b7c68e","since":1000.0,"absent":[["type","practise"]]}');
INSERT INTO "details" VALUES(13,'k-6o6aW_O1lMRboRORDrrg','{"id":"p4","key":"p4"}');
INSERT INTO "details" VALUES(14,'ZpTTd5Vok_TFh350lBMVjw','{"source":"p4","since":1000.0,"reading":{"rows":3,"scores":[[0.5,[10.5,10.0],[10.5,10.0]],null],"left_out":{"1":"not meeting \u201cslow\u201d"},"words":[["type","practice",true,4]],"usable":2,"unused":2,"mark":"b61070e9bf9a3578a243d5cb","size":96}}');
INSERT INTO "details" VALUES(15,'akmT5lXLVPZ2oPGE42WWWg','{"row":["p1",null,null,"F_a",null,null,null,null,true,"35f5ec5f76391a09b0cff6d5",{},{}],"since":1000.0}');
INSERT INTO "details" VALUES(16,'-tRXCUzlQZ1vmcjTH5XDFg','{"row":["p2",null,null,"F_a",null,null,null,null,true,"cf0ed85ce8742f0ee46f0373",{},{}],"since":1000.0}');
INSERT INTO "details" VALUES(17,'URL5gzRC0xBo9mOWm6MtQw','{"row":["p3",null,null,"F_a",null,null,null,null,true,"e8f5b1caa3ab5b317f455045",{},{}],"since":1000.0}');
INSERT INTO "details" VALUES(18,'OF1rBa12UB8MHAzmcL36EA','{"row":["p4",null,null,"F_a",null,null,null,null,true,"aa369cee7e1ec034a44199c7",{},{}],"since":1000.0}');
INSERT INTO "details" VALUES(19,'aAqd_4bK8e8dJIu9bDbBng','{"name":"absence of ''practise'' in type","reason":"The plan looks for ''practise'' under type, but no row has that; the files have ''practice''. If that is what was meant, correct the study file. Whoever has such rows is held."}');
INSERT INTO "details" VALUES(20,'kdrFS8_ffkJ7lOG8juJy5w','{"reason":"The plan looks for ''practise'' under type, but no row has that; the files have ''practice''. If that is what was meant, correct the study file.","labels":["absence of ''practise'' in type"]}');
INSERT INTO "details" VALUES(21,'nhP-oeC8MPO6Z8PApGw6sw','{"reason":"The plan looks for ''practise'' under type, but no row has that; the files have ''practice''. If that is what was meant, correct the study file.","labels":["absence of ''practise'' in type"]}');
INSERT INTO "details" VALUES(22,'BEmbMA30dJruitt_o5EmKg','{"reason":"The plan looks for ''practise'' under type, but no row has that; the files have ''practice''. If that is what was meant, correct the study file.","labels":["absence of ''practise'' in type"]}');
INSERT INTO "details" VALUES(23,'A-zrmAtbMdlXOMSmwkAYcw','{"reason":"The plan looks for ''practise'' under type, but no row has that; the files have ''practice''. If that is what was meant, correct the study file.","labels":["absence of ''practise'' in type"]}');
INSERT INTO "details" VALUES(24,'LHGLeap5SLMZoUDXe8ACRw','{"by":"ra","reason":"no slip"}');
INSERT INTO "details" VALUES(25,'UHIhqM_36l59npO382is9A','{"by":"ra","reason":"no slip","ruling":"absence of ''practise'' in type"}');
INSERT INTO "details" VALUES(27,'FzDlh4EvQvEUbx4tYShpdw','{"reading":{"rows":3,"scores":[[1.5,[11.5,10.0],[11.5,10.0]],[1.5,[11.5,10.0],[11.5,10.0]]],"words":[["type","practice",true,4]],"usable":2,"unused":2,"mark":"8b59ca40f9a7f994b85a06db","size":96}}');
INSERT INTO "details" VALUES(28,'Bfimraoclb26XM2SYiIdFw','{"name":"absence of ''practise'' in type"}');
INSERT INTO "details" VALUES(30,'e8KKB94fqFv0k2Pzl_j3dA','{"reason":"Counts at the next scan."}');
INSERT INTO "details" VALUES(31,'TUwzTL_o6gq9QOB1J3T-gQ','{"reason":"Counts at the next scan."}');
INSERT INTO "details" VALUES(32,'gIeagp4fv25rOMtaKrGhNw','{"reason":"Counts at the next scan."}');
INSERT INTO "details" VALUES(33,'HDO_N2ds5XS8mT_ycWWFFw','{"reading":{"rows":3,"scores":[[-1.25,[8.75,10.0],[8.75,10.0]],null],"left_out":{"1":"not meeting \u201cslow\u201d"},"words":[["type","practice",true,4]],"usable":2,"unused":2,"mark":"18ea2bd52b7ccec5c4545039","size":96}}');
INSERT INTO "details" VALUES(34,'pG0fpD2W85qmUq_ldCkoUw','{"reading":{"rows":3,"scores":[[2.5,[12.5,10.0],[12.5,10.0]],[2.5,[12.5,10.0],[12.5,10.0]]],"words":[["type","practice",true,4]],"usable":2,"unused":2,"mark":"0e65477941a7773f13abeac5","size":96}}');
INSERT INTO "details" VALUES(35,'kCOqzgKQsnb_OtPNdODNxg','{"reading":{"rows":3,"scores":[[0.5,[10.5,10.0],[10.5,10.0]],null],"left_out":{"1":"not meeting \u201cslow\u201d"},"words":[["type","practice",true,4]],"usable":2,"unused":2,"mark":"b61070e9bf9a3578a243d5cb","size":96}}');
CREATE TABLE events (seq INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL,
           body TEXT NOT NULL, seal TEXT NOT NULL, hash TEXT NOT NULL);
INSERT INTO "events" VALUES(1,1.79908794994713377955e+09,'study_placed','{"study":"toy","confirmed":false}','b44dce5efa62da7cd4fce978d931c6b7','688fa41bfb8f3514220ee90dcb9eb5f079a2554cdd1a7b5fe870d52d4363545e');
INSERT INTO "events" VALUES(2,1.79908794994713377955e+09,'plan_drafted','{"text":"analysis:\n- alternative: two-sided\n  contrast:\n  - new\n  - old\n  name: main\n  prior:\n    family: cauchy\n    scale: medium\n  test: paired\n- alternative: two-sided\n  contrast:\n  - new\n  - old\n  data:\n    require:\n      slow: mean(time) > 10\n  name: slow\n  prior:\n    family: cauchy\n    scale: medium\n  test: paired\n\ndata:\n  condition: type\n  drop:\n    type: practise\n  files: ''*.csv''\n  participant: id\n  roster:\n    cell:\n    - sex\n    - order\n    file: log.csv\n    id: id\n  value: time\n\nstopping:\n  boundaries:\n    h0: 1/5\n    h1: 5\n  max_n: 10\n  min_n: 4\n  step: 1\n","canonical":"{\"analysis\":[{\"alternative\":\"two-sided\",\"contrast\":[\"new\",\"old\"],\"prior\":{\"family\":\"cauchy\",\"scale\":0.7071067811865476},\"test\":\"paired\"},{\"alternative\":\"two-sided\",\"contrast\":[\"new\",\"old\"],\"data\":{\"require\":{\"slow\":\"mean(time) > 10\"}},\"name\":\"slow\",\"prior\":{\"family\":\"cauchy\",\"scale\":0.7071067811865476},\"test\":\"paired\"}],\"data\":{\"condition\":{\"column\":\"type\"},\"drop\":{\"type\":{\"values\":[\"practise\"]}},\"files\":[\"*.csv\"],\"participant\":{\"column\":\"id\"},\"roster\":{\"cell\":[\"sex\",\"order\"],\"file\":\"log.csv\",\"id\":\"id\"},\"value\":{\"column\":\"time\"}},\"stopping\":{\"boundaries\":{\"h0\":0.2,\"h1\":5.0},\"max_n\":10,\"min_n\":4,\"step\":1}}","sha256":"28fd4e1ef002aa6a4998a19c29c7a6a99163aa5f6f3e0a5309ca5fc6e72ea02a"}','','c21e62f0e2cf326c7edbf01b7fcef02044c82941b9f9148fa84748c6e3e65b14');
INSERT INTO "events" VALUES(3,1.79908794995238232607e+09,'file_read','{"f":1,"stored":true,"reader":3}','f3812e3bc626b8fe4e9d6f1f1187259b','1b603f65fc924ccd9c4e9bc8581114cb059c61e2526f593bf04ce615cfbcb234');
INSERT INTO "events" VALUES(4,1.79908794995238232607e+09,'participant_seen','{"p":1}','4efb64cbf7d90691db11b56b07d90e93','740ba5efd9c2efcbe9642e0110e5be160fbf77dc2cd68b1a5cf0587732e031e2');
INSERT INTO "events" VALUES(5,1.79908794995238232607e+09,'rows_read','{"p":1,"f":1,"version":3,"anew":false}','cd0d826b9d7c38e934586cd6466be3f9','63caa673f88d4823c8c53f6d6bfe671384de7378ae23ff571cc264010ad71670');
INSERT INTO "events" VALUES(6,1.79908794995238232607e+09,'file_read','{"f":2,"stored":true,"reader":3}','549b13f6e9bba892c60364d05c3dd754','4b8e7c5d4d69cf0a130105edb23a51ce2bf5ee841aaabbf9206eabe4fd2ca744');
INSERT INTO "events" VALUES(7,1.79908794995238232607e+09,'participant_seen','{"p":2}','1715c675cefc10eaf92e6555c3520dcb','f4ce6ebd7d065933d53641af1f0406e7cf06ba97317716926f9d176dcf1f436a');
INSERT INTO "events" VALUES(8,1.79908794995238232607e+09,'rows_read','{"p":2,"f":2,"version":6,"anew":false}','5568ab98a2fdec9867ac2833bced20e9','5403ec490055529fa370dc49f97f6ff8553d35dfd5b0c52f47a7201074e7c59e');
INSERT INTO "events" VALUES(9,1.79908794995238232607e+09,'file_read','{"f":3,"stored":true,"reader":3}','37db0db09cc2165d806d9bb2dc0835c3','ad448160642ad6ec803b0894283c52666f87f13d5c73243c77ccc0788b83fc58');
INSERT INTO "events" VALUES(10,1.79908794995238232607e+09,'participant_seen','{"p":3}','69ee3099b2eba3b8bc80da7ed704d715','6328b121939ad4244ed2008dbaa32a136487335a98cf5ccddbc4a918a60e9ad9');
INSERT INTO "events" VALUES(11,1.79908794995238232607e+09,'rows_read','{"p":3,"f":3,"version":9,"anew":false}','575dedc9f02dc9e9e695f34b2868255b','2bae002d872bedf596bf974c1431be21df12e205496a0f86ac4822b6c94f818e');
INSERT INTO "events" VALUES(12,1.79908794995238232607e+09,'file_read','{"f":4,"stored":true,"reader":3}','e1d96945ca9de1194b52b38f72840bdc','e95f76e5654957acdbdc48a40cd96e37c5329f58015176e185ee364dac842320');
INSERT INTO "events" VALUES(13,1.79908794995238232607e+09,'participant_seen','{"p":4}','32247e3e005640986f585f19e75543a7','617ca79598a9a9a922d90d048377e979db3bdbdbbaa0fa8b1fe1063c768b3e1c');
INSERT INTO "events" VALUES(14,1.79908794995238232607e+09,'rows_read','{"p":4,"f":4,"version":12,"anew":false}','50a140aa9d8272a8dfff81d0f3221fac','7b1e54cb6e403f35fa846d722457a4e60df0172d1a155343ef8b0690f993b80d');
INSERT INTO "events" VALUES(15,1.79908794995238232607e+09,'roster_row','{"p":1}','c6b67511d3eeb5e5914f948c0317f9f1','af69cdb8b6a8c6cba4d6ccf2aceaaf81eed248c3bf105096665ec07ba1020179');
INSERT INTO "events" VALUES(16,1.79908794995238232607e+09,'roster_row','{"p":2}','7b8bf7c5a2e1b2a657723cf888acc0d6','ed5994db84c9dcbc7f573045d67cc48922af4919205b449ddd23738a3b1385a2');
INSERT INTO "events" VALUES(17,1.79908794995238232607e+09,'roster_row','{"p":3}','ac8fc90aa9956894dc30607bbba406b6','b6b6c76f03538c2dad806f4f03c88a68f31f2fb8767326b2cb7b2f565b96b60e');
INSERT INTO "events" VALUES(18,1.79908794995238232607e+09,'roster_row','{"p":4}','9ea053bb8ff1f9f387ef1af80208cae9','471382d41d41d391ea8c27d96b259124eb9fceaa85ed357a48d8e5615601a092');
INSERT INTO "events" VALUES(19,1.79908794996456766128e+09,'notice','{}','c5048e124208cb9295b13b95b833b3ee','c90ab39fec1961f648a30a4e64dd1b58cecc44518c3981729d74a44534925f9b');
INSERT INTO "events" VALUES(20,1.79908794996456766128e+09,'standing','{"p":1,"status":"held","counts":false,"group":null,"cell":null,"clashes":[],"alert":false,"void":false,"cause":"label","conflict":false}','1bc17e65bc22ae49d1075323a532b15e','75b4c9a726917967309401820d3f03450d245fdb01b543b0d76ab715dd799527');
INSERT INTO "events" VALUES(21,1.79908794996456766128e+09,'standing','{"p":2,"status":"held","counts":false,"group":null,"cell":null,"clashes":[],"alert":false,"void":false,"cause":"label","conflict":false}','f638d9e9fa7fd68c29dd250fb856846d','ae761c7841750172e55b26bc7afb029b43fc586cff634a1950254840d9a78cdf');
INSERT INTO "events" VALUES(22,1.79908794996456766128e+09,'standing','{"p":3,"status":"held","counts":false,"group":null,"cell":null,"clashes":[],"alert":false,"void":false,"cause":"label","conflict":false}','77768c5162af3e619ce56e09dda308cd','5550bb21906acbe0077ac3d36c3184394a554a27d9dffad47fd3071924c9cc78');
INSERT INTO "events" VALUES(23,1.79908794996456766128e+09,'standing','{"p":4,"status":"held","counts":false,"group":null,"cell":null,"clashes":[],"alert":false,"void":false,"cause":"label","conflict":false}','e3c55ea3233ccc13d4c94aaa3d87edfb','6e8813470306c778e942a114be324c64b5296f4b1cf265bafdbeca0d81e5366f');
INSERT INTO "events" VALUES(24,1.7990879499737710953e+09,'accepted','{"p":1}','4bcdcf74028e0e6dc6a0cb2b0c2247a7','161f8bb73704b19f3739efc868a5365e27b47fbe089bd000f673c46eff0c407b');
INSERT INTO "events" VALUES(25,1.7990879499737710953e+09,'ruled','{"data":true,"is_label":true,"p":1}','b05730f5621725e1b0874066e8565d54','515832dbf168591678bc2668eadc49d2a2957b9f8b640ac43f984eae0af715a4');
INSERT INTO "events" VALUES(26,1.7990879499737710953e+09,'plan_locked','{"sha256":"28fd4e1ef002aa6a4998a19c29c7a6a99163aa5f6f3e0a5309ca5fc6e72ea02a"}','','f8747bce5bb0baa464c8db8a4f229bf91b26a562bf59315f19faa5edb37803ce');
INSERT INTO "events" VALUES(27,1.7990879499737710953e+09,'scores_accepted','{"p":1,"sources":[[1,3]],"group":null,"cell":"F_a","reader":3}','b225c3360c73aafd8b4183be38095e9d','1373ab03659300760101d6934e450aa6bd4321368b8e130f013e6bfd9550a9e0');
INSERT INTO "events" VALUES(28,1.7990879499737710953e+09,'notice','{}','c1b992e95ca96b5b77adad6b87b85304','8758b262fa816efb016ebe34c7e7cfa9e6195e871cb3044973dcf05e63c9967d');
INSERT INTO "events" VALUES(29,1.7990879499737710953e+09,'standing','{"p":1,"status":"included","counts":true,"group":null,"cell":"F_a","clashes":[],"alert":false,"void":false,"cause":null,"conflict":false}','','8a8a45f6564fbd53f55713b3dbb2fadb7d1d8f5030192fe1173ffd71135ded86');
INSERT INTO "events" VALUES(30,1.7990879499737710953e+09,'standing','{"p":2,"status":"waiting","counts":false,"group":null,"cell":null,"clashes":[],"alert":false,"void":false,"cause":"next_scan","conflict":false}','e0bebcf2ba4845d39eb666660f2a2d22','41e83503a29c24cd6eff2f28466cf63eda39ef777cb1e649cbf3e8149749a2c0');
INSERT INTO "events" VALUES(31,1.7990879499737710953e+09,'standing','{"p":3,"status":"waiting","counts":false,"group":null,"cell":null,"clashes":[],"alert":false,"void":false,"cause":"next_scan","conflict":false}','17302633622499762177f318227734e5','b41dbd9ee4a42dac3944d10833658f33d8e01d572624356d67ae0f5d2c794e19');
INSERT INTO "events" VALUES(32,1.7990879499737710953e+09,'standing','{"p":4,"status":"waiting","counts":false,"group":null,"cell":null,"clashes":[],"alert":false,"void":false,"cause":"next_scan","conflict":false}','13e762150d051692df76369574fcae7b','9c0398a2f120b1e1bd846abea81bebd6263fb254724c48f90b23be717db09265');
INSERT INTO "events" VALUES(33,1.79908794997996830935e+09,'scores_accepted','{"p":2,"sources":[[2,6]],"group":null,"cell":"F_a","reader":3}','a33d405171e86b20d60c75a41000e023','5032adfc58ac39c81dfaafb2972460e2bb8df1570dc2755a5011b67a740a8cf5');
INSERT INTO "events" VALUES(34,1.79908794997996830935e+09,'scores_accepted','{"p":3,"sources":[[3,9]],"group":null,"cell":"F_a","reader":3}','59139d6220767dae19d60b72fafdd077','4d3239ce166bac140cfa63d8d01fddc794b85dd1f8b10760adbc595a8a702169');
INSERT INTO "events" VALUES(35,1.79908794997996830935e+09,'scores_accepted','{"p":4,"sources":[[4,12]],"group":null,"cell":"F_a","reader":3}','db2e57bbc51b7c7f27a26b3df32c0216','7dead98a1e7d528a3630882ac7c14dd5f3508a71559014113f02d8cf7f3e0f5f');
INSERT INTO "events" VALUES(36,1.79908794997996830935e+09,'look','{"n":4,"joined":[1,2,3,4],"left":[],"ln_bf10":[-0.479591525085003,0.40627226437155217],"t":[1.0161626631818386,4.0],"error":null,"backlog":true,"outliers":[],"at_deadline":false,"interpreters":[]}','','f38e8d8d1eb4146bd1866bdaef8584321ec1ae2c0e0b6a809ab2a7d33d7b215e');
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, event INTEGER NOT NULL,
           recipient TEXT NOT NULL, topic TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL,
           blind_title TEXT, blind_body TEXT, attempts INTEGER NOT NULL DEFAULT 0, error TEXT,
           queued REAL NOT NULL, delivered REAL);
CREATE TABLE reached (letter INTEGER NOT NULL, address TEXT NOT NULL,
           PRIMARY KEY (letter, address)) WITHOUT ROWID;
CREATE TABLE versions (seq INTEGER PRIMARY KEY, base INTEGER, prefix INTEGER NOT NULL,
           suffix INTEGER NOT NULL, data BLOB NOT NULL);
INSERT INTO "versions" VALUES(3,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D4C94B2DD73134D43305B1F37352740C0D40AC82A2C4E492CCE4541D4B981A2E00060C112A');
INSERT INTO "versions" VALUES(6,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D2C94B2DD7B1D0333705B1F37352740C0D40AC82A2C4E492CCE4541D4B981A2E000844113B');
INSERT INTO "versions" VALUES(9,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D6C94B2DD73134D23305B1F37352740C0D40AC82A2C4E492CCE4541D4B981A2E0006FC1133');
INSERT INTO "versions" VALUES(12,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D1C94B2DD73134D03305B1F37352806C10ABA02831B924333955C712A6860B00071A1135');
CREATE TRIGGER events_no_update BEFORE update ON events
                BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER events_no_delete BEFORE delete ON events
                BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE INDEX versions_base ON versions (base) WHERE base IS NOT NULL;
CREATE INDEX outbox_event ON outbox (event, recipient);
CREATE INDEX outbox_pending ON outbox (id) WHERE delivered IS NULL;
DELETE FROM "sqlite_sequence";
COMMIT;
