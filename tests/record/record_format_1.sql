-- A record as seqmon 0.1 wrote it. Never regenerate this: later versions must go on reading it.
PRAGMA application_id = 1397837134;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE details (seq INTEGER PRIMARY KEY, salt TEXT NOT NULL, detail TEXT NOT NULL);
INSERT INTO "details" VALUES(1,'DF7UWqu0_hcppQSBcV0pHQ','{"file":"/lab/toy.yaml","folders":["/lab/in"]}');
INSERT INTO "details" VALUES(3,'aXCKE8_xSAnox4FM_I7FAg','{"site":"","path":"all.csv","sha256":"17bedaa2ae4b2f89644dd6f967dc3328ab14248904005e5e026fdba15c41826a","since":1000.0}');
INSERT INTO "details" VALUES(4,'yLyBhf0ZONFEGsBcyzPjkQ','{"id":"a1","key":"a1"}');
INSERT INTO "details" VALUES(5,'U9CWIM0dEpPB7z3JvVmgtw','{"source":"a1","since":1000.0,"reading":{"rows":2,"scores":[[1.5,[11.5,10.0],[11.5,10.0]]],"mark":"68747c585193dbd7920f8fc7","size":32}}');
INSERT INTO "details" VALUES(9,'HopoCEEM9B0LislGa7OMhA','{"reading":{"rows":2,"scores":[[1.5,[11.5,10.0],[11.5,10.0]]],"mark":"68747c585193dbd7920f8fc7","size":32}}');
INSERT INTO "details" VALUES(11,'e-BmzJ3mK_l0Br6O6Rv_tg','{"site":"","path":"all.csv","sha256":"e6d2c0b86ab12be9ec5adfe53f7fa8d1bcbe2f78e6249d57363ae02755458cc8","since":1000.0}');
INSERT INTO "details" VALUES(12,'cUQ-ksNaf-tr5drCjThRtg','{"id":"a3","key":"a3"}');
INSERT INTO "details" VALUES(13,'5J7vdP_iJ8dB0lzg390USQ','{"source":"a3","since":1000.0,"reading":{"rows":2,"scores":[[2.0,[12.0,10.0],[12.0,10.0]]],"mark":"046cfbfc2b414f614a2b540d","size":32}}');
INSERT INTO "details" VALUES(14,'eExDUowEVYP1xdwGfhqrGA','{"reading":{"rows":2,"scores":[[2.0,[12.0,10.0],[12.0,10.0]]],"mark":"046cfbfc2b414f614a2b540d","size":32}}');
INSERT INTO "details" VALUES(15,'QmwSigb0pypop0YBx0-EMQ','{"site":"","path":"p1.csv","sha256":"3b1f0d75859fc181f39bb22f00d729b750a82c7dbf4337ae69a29582a7ac399c","since":1000.0}');
INSERT INTO "details" VALUES(16,'Nu-Hd_W1TXbh8iP7F9M5dg','{"id":"p1","key":"p1"}');
INSERT INTO "details" VALUES(17,'pmrUw2XBr2wdbyN9sViYKg','{"source":"p1","since":1000.0,"reading":{"rows":2,"scores":[[2.5,[12.5,10.0],[12.5,10.0]]],"mark":"07c4523b2e18175661006b91","size":32}}');
INSERT INTO "details" VALUES(18,'pGlW5f56O4ym93_-jdFWVQ','{"site":"","path":"p2.csv","sha256":"8bc60f437c2ae0cfba85cdacc43ede1fd325997e782a9bf143f3c53635e89b86","since":1000.0}');
INSERT INTO "details" VALUES(19,'hsf4wpWIBGbRELZxVmQCQw','{"id":"p2","key":"p2"}');
INSERT INTO "details" VALUES(20,'S9-QF_WeJQ-2xmiVsnzfrw','{"source":"p2","since":1000.0,"reading":{"rows":2,"scores":[[0.5,[10.5,10.0],[10.5,10.0]]],"mark":"b2726bc82514e160b33840d7","size":32}}');
INSERT INTO "details" VALUES(21,'VVObsLFct4_NiOElVhTPBA','{"reading":{"rows":2,"scores":[[2.5,[12.5,10.0],[12.5,10.0]]],"mark":"07c4523b2e18175661006b91","size":32}}');
INSERT INTO "details" VALUES(22,'GfiKsXuT3IC0OapJv7fJPg','{"reading":{"rows":2,"scores":[[0.5,[10.5,10.0],[10.5,10.0]]],"mark":"b2726bc82514e160b33840d7","size":32}}');
INSERT INTO "details" VALUES(25,'n05FGVwq2xjwkB3CVIqH4g','{"by":"pi","reason":"Fussy"}');
INSERT INTO "details" VALUES(26,'9GeghpFF5WC4bPf1ZcRVlQ','{"reason":"Fussy"}');
INSERT INTO "details" VALUES(27,'81dGipy1cxT9J5Evw0npJQ','{"by":"pi","reason":"Consent withdrawn"}');
INSERT INTO "details" VALUES(28,'KjCtj_WLUdUkSNhsIgR9YA','{"sha256":"e6048d206ab3bf582999b8b1c03bb29d120abf0ea0f4c96fe448f4649c1debed"}');
INSERT INTO "details" VALUES(29,'pk1nWYBTcQqhiVHqWrGxBg','{"by":"pi","reason":"Skewed times"}');
INSERT INTO "details" VALUES(30,'APhc_TnsnCTkjsKjOKry9A','{"site":"","path":"all.csv","sha256":"e6d2c0b86ab12be9ec5adfe53f7fa8d1bcbe2f78e6249d57363ae02755458cc8","since":1000.0}');
INSERT INTO "details" VALUES(31,'QXXdkfsNeLBSzlmWUfRMfA','{"source":"a1","since":1000.0,"reading":{"rows":2,"scores":[[0.06069784035361181,[1.0606978403536118,1.0],[11.5,10.0]]],"mark":"68747c585193dbd7920f8fc7","size":32}}');
INSERT INTO "details" VALUES(32,'oyo0klLZnAdBpr_lbXQhwQ','{"source":"a3","since":1000.0,"reading":{"rows":2,"scores":[[0.07918124604762489,[1.0791812460476249,1.0],[12.0,10.0]]],"mark":"046cfbfc2b414f614a2b540d","size":32}}');
INSERT INTO "details" VALUES(33,'clhWBilfmfxvxmuU9QACqA','{"site":"","path":"p1.csv","sha256":"3b1f0d75859fc181f39bb22f00d729b750a82c7dbf4337ae69a29582a7ac399c","since":1000.0}');
INSERT INTO "details" VALUES(34,'ERAS04l3Bh1_IWFUHgjARQ','{"source":"p1","since":1000.0,"reading":{"rows":2,"scores":[[0.09691001300805646,[1.0969100130080565,1.0],[12.5,10.0]]],"mark":"07c4523b2e18175661006b91","size":32}}');
INSERT INTO "details" VALUES(35,'yrvUfd1RWsGl_2u1-JNHCQ','{"site":"","path":"p2.csv","sha256":"8bc60f437c2ae0cfba85cdacc43ede1fd325997e782a9bf143f3c53635e89b86","since":1000.0}');
INSERT INTO "details" VALUES(36,'w1W0aa9_5NpNSULfbIKkiA','{"source":"p2","since":1000.0,"reading":{"rows":2,"scores":[[0.02118929906993805,[1.021189299069938,1.0],[10.5,10.0]]],"mark":"b2726bc82514e160b33840d7","size":32}}');
INSERT INTO "details" VALUES(37,'EohHkGVKVpVxRh-rtFWCbw','{"reading":{"rows":2,"scores":[[0.06069784035361181,[1.0606978403536118,1.0],[11.5,10.0]]],"mark":"68747c585193dbd7920f8fc7","size":32}}');
INSERT INTO "details" VALUES(38,'gK1JpjyAlpGjZl1EeqPdCQ','{"reading":{"rows":2,"scores":[[0.07918124604762489,[1.0791812460476249,1.0],[12.0,10.0]]],"mark":"046cfbfc2b414f614a2b540d","size":32}}');
INSERT INTO "details" VALUES(39,'BW_HmC3UJzw5SMnAATTHsw','{"reading":{"rows":2,"scores":[[0.09691001300805646,[1.0969100130080565,1.0],[12.5,10.0]]],"mark":"07c4523b2e18175661006b91","size":32}}');
INSERT INTO "details" VALUES(40,'kSJldk-HVGYnwDcd0cy9Uw','{"reading":{"rows":2,"scores":[[0.02118929906993805,[1.021189299069938,1.0],[10.5,10.0]]],"mark":"b2726bc82514e160b33840d7","size":32}}');
INSERT INTO "details" VALUES(41,'HMU9UXFkP2vktgUcc4_eRQ','{"reason":"Fussy"}');
INSERT INTO "details" VALUES(42,'6o52gEO5lThmtDEXc3eZnw','{"site":"","path":"p1.csv","sha256":"ebc37b8d3ab4ad9c2cced82b67731b79e65cd6f00eec785bedf19898d0187b81","since":1000.0}');
INSERT INTO "details" VALUES(43,'8QV2cLyzHJ7WNIg22VKisA','{"source":"p1","since":1000.0,"reading":{"rows":2,"scores":[[0.10551018476997398,[1.105510184769974,1.0],[12.75,10.0]]],"mark":"7d3f9cd740000df50e6ad2c9","size":32}}');
INSERT INTO "details" VALUES(44,'iVYSimUYMX7KW2Sw57lQBQ','{"reason":"The scores changed in p1.csv. If this is a correction, run `seqmon accept STUDY p1 --reason TEXT`; if it is another participant, add `--as NEW_ID`. The earlier scores go on counting."}');
INSERT INTO "details" VALUES(45,'KQg0nTzpSoidrZLcpvt1XQ','{"by":"pi","reason":"Recoded"}');
INSERT INTO "details" VALUES(46,'C6NNSs5oZD_tauKdXgza4w','{"reading":{"rows":2,"scores":[[0.10551018476997398,[1.105510184769974,1.0],[12.75,10.0]]],"mark":"7d3f9cd740000df50e6ad2c9","size":32}}');
INSERT INTO "details" VALUES(47,'MD8xVzVIRcLVSK6D12CoOg','{"site":"","path":"p3.csv","sha256":"9f2277164a4c0b18d11f03a010421fcbe380dbe641c7bc150c37cf615be6e8ac","since":1000.0}');
INSERT INTO "details" VALUES(48,'u5GcAnxL70OcmSJS3bDD-Q','{"id":"p3","key":"p3"}');
INSERT INTO "details" VALUES(49,'nxHzAbgBPyCk1z11I_dZIw','{"source":"p3","since":1000.0,"reading":{"rows":2,"scores":[[-0.04575749056067513,[0.9542425094393249,1.0],[9.0,10.0]]],"mark":"2c99502c66d6de84f2cbc6d8","size":32}}');
INSERT INTO "details" VALUES(50,'Fsq5ecf-5TU2R0RI5s35VA','{"site":"","path":"p4.csv","sha256":"ee5a334f4608532cb571c460cd414f93c5ff7a4f59f99393b6c0d0654e533e9c","since":1000.0}');
INSERT INTO "details" VALUES(51,'ACCurBQmuQmwyWANXJF7DA','{"id":"p4","key":"p4"}');
INSERT INTO "details" VALUES(52,'wR7ZbAzR5baCtr3pGQX0Og','{"source":"p4","since":1000.0,"reading":{"rows":2,"scores":[[0.07918124604762489,[1.0791812460476249,1.0],[12.0,10.0]]],"mark":"046cfbfc2b414f614a2b540d","size":32}}');
INSERT INTO "details" VALUES(53,'Y0ZY2NlfORs3qb3ojT0KQQ','{"site":"","path":"p5.csv","sha256":"fe1825dad636fd943a7717850f91e3c6a91f3c7bc2c1c360b9890ddc56f2128d","since":1000.0}');
INSERT INTO "details" VALUES(54,'eNxrb9-9qwf2Q5iyP9qrHg','{"id":"p5","key":"p5"}');
INSERT INTO "details" VALUES(55,'0tT7njJAL8WIZOw-JMm01g','{"source":"p5","since":1000.0,"reading":{"rows":2,"scores":[[0.11394335230683672,[1.1139433523068367,1.0],[13.0,10.0]]],"mark":"9bd3b5e059fb07d83eb9b66c","size":32}}');
INSERT INTO "details" VALUES(56,'s7ufHmMm2laLjRVf803Gdw','{"site":"","path":"p6.csv","sha256":"04f89908b43835f55f9d6c39a23bb3cff43143821efcbd9509fa223955aaaac3","since":1000.0}');
INSERT INTO "details" VALUES(57,'hhaonnD7V3TEgoPfVCUkvA','{"id":"p6","key":"p6"}');
INSERT INTO "details" VALUES(58,'fMRH5J5Rj53KNP_gPjPY-g','{"source":"p6","since":1000.0,"reading":{"rows":2,"scores":[[0.04139268515822492,[1.041392685158225,1.0],[11.0,10.0]]],"mark":"b3b4f04956539f5aed4f7f84","size":32}}');
INSERT INTO "details" VALUES(59,'FuBJiwDsh4rVNRmAg-jIQg','{"reading":{"rows":2,"scores":[[-0.04575749056067513,[0.9542425094393249,1.0],[9.0,10.0]]],"mark":"2c99502c66d6de84f2cbc6d8","size":32}}');
INSERT INTO "details" VALUES(60,'LVyz5FM8uV0is0laRv9Frg','{"reading":{"rows":2,"scores":[[0.07918124604762489,[1.0791812460476249,1.0],[12.0,10.0]]],"mark":"046cfbfc2b414f614a2b540d","size":32}}');
INSERT INTO "details" VALUES(61,'_F71LyIGv1vYqAfT1oIpcw','{"reading":{"rows":2,"scores":[[0.11394335230683672,[1.1139433523068367,1.0],[13.0,10.0]]],"mark":"9bd3b5e059fb07d83eb9b66c","size":32}}');
INSERT INTO "details" VALUES(62,'LKfxsaRtsF9LHFiEVkTJxA','{"reading":{"rows":2,"scores":[[0.04139268515822492,[1.041392685158225,1.0],[11.0,10.0]]],"mark":"b3b4f04956539f5aed4f7f84","size":32}}');
CREATE TABLE events (seq INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL,
           body TEXT NOT NULL, seal TEXT NOT NULL, hash TEXT NOT NULL);
INSERT INTO "events" VALUES(1,1.79892016619263410566e+09,'study_placed','{"study":"toy","confirmed":false}','e3f86f0ade999a46cd2938c0575a044f','5ef0142930e2c210ed33e0173a60f834aa36570e9d6d9e86985f60d72bb95374');
INSERT INTO "events" VALUES(2,1.79892016619263410566e+09,'plan_drafted','{"text":"analysis:\n  alternative: two-sided\n  contrast:\n  - new\n  - old\n  prior:\n    family: cauchy\n    scale: medium\n  test: paired\n\ndata:\n  condition: type\n  files: ''*.csv''\n  participant: id\n  value: time\n\nstopping:\n  boundaries:\n    h0: 1/5\n    h1: 5\n  max_n: 6\n  min_n: 4\n  step: 1\n","canonical":"{\"analysis\":[{\"alternative\":\"two-sided\",\"contrast\":[\"new\",\"old\"],\"prior\":{\"family\":\"cauchy\",\"scale\":0.7071067811865476},\"test\":\"paired\"}],\"data\":{\"condition\":{\"column\":\"type\"},\"files\":[\"*.csv\"],\"participant\":{\"column\":\"id\"},\"value\":{\"column\":\"time\"}},\"stopping\":{\"boundaries\":{\"h0\":0.2,\"h1\":5.0},\"max_n\":6,\"min_n\":4,\"step\":1}}","sha256":"8c62bd8d080ab5afacc417e4ea969b6528fbdaa513b79106dd241d02c0ad7940"}','','c702e912b29461a645692e21139f5bc5f9044123c253f6efd4335718d22cffdb');
INSERT INTO "events" VALUES(3,1.79892016619428634638e+09,'file_read','{"f":1,"stored":true}','5615156155050a1204d1f6596720d3f6','7b2e6def383152ae21da5af5df429eda5315d35d36849eb36dc381072ab98143');
INSERT INTO "events" VALUES(4,1.79892016619428634638e+09,'participant_seen','{"p":1}','7793f373b4e8caf1cacf56cadafe7801','14028a69b355cd13e96347df67949f608b360029e8334664d3886fbb185ebd34');
INSERT INTO "events" VALUES(5,1.79892016619428634638e+09,'rows_read','{"p":1,"f":1,"version":3}','2437b6c0f547a8c20084c308b26ff1d9','772b60a38c2d35fc4f82ec94ac0687f62f782a1eead57d9eaac193127f6aceac');
INSERT INTO "events" VALUES(6,1.79892016619428634638e+09,'participant_seen','{"p":2}','db28fcad35baa347f89435c4705efed6','3758c9e5b34b30e09d81459f4b517a3ca8672dccfa3888578ce0a50c6df857bc');
INSERT INTO "events" VALUES(7,1.79892016619428634638e+09,'rows_read','{"p":2,"f":1,"version":3}','88d2f33b83bbe5d75e7337b0ad7cd694','81c8d430740121d549a1957802ac12b6b31e5fb1aba7b645b4d6ead5e543b01e');
INSERT INTO "events" VALUES(8,1.79892016625108265874e+09,'plan_locked','{"sha256":"8c62bd8d080ab5afacc417e4ea969b6528fbdaa513b79106dd241d02c0ad7940"}','','dd8575afdc7a1e11f0d94346472d75098f9cba84cf0c29dc14b6427a9803956c');
INSERT INTO "events" VALUES(9,1.79892016625108265874e+09,'scores_accepted','{"p":1,"sources":[[1,3]],"group":null,"cell":null}','d716ddca2ddbe1e8191418cd613674df','a9850a8ae4e627d772c7d43083536287831082a1dcbd0b579cc47a9ed9ecf5e9');
INSERT INTO "events" VALUES(10,1.79892016625108265874e+09,'scores_accepted','{"p":2,"sources":[[1,3]],"group":null,"cell":null}','59e10c1a7baa8bb53e4dbb7aa713233d','71078396ad7a76c9993679176682d7360529c50063df1896e3eefb6346c9a85c');
INSERT INTO "events" VALUES(11,1.7989201662628152371e+09,'file_read','{"f":1,"stored":true}','8b1b7cdd498f73584b5d4d905327393c','1d3b415ba837c6f16ee3004815e9dac590af1d756cb938918e9dff2084026135');
INSERT INTO "events" VALUES(12,1.7989201662628152371e+09,'participant_seen','{"p":3}','bf297b182fe3f0fc0ff2344279ca49a0','e9d7ec4f176187b6592ac98869aa679ad33083950d83da27762f35f14c403e6d');
INSERT INTO "events" VALUES(13,1.7989201662628152371e+09,'rows_read','{"p":3,"f":1,"version":11}','811a141ff32fea5898e1215d9840e771','b8df0ea47e7114bad8a7612f5ccebdeb15adef861a951fc7d75f5fa0ebd40f60');
INSERT INTO "events" VALUES(14,1.79892016626869106297e+09,'scores_accepted','{"p":3,"sources":[[1,11]],"group":null,"cell":null}','b08c86ba55515383928a89837cda4d13','311701f0c16d1c59faf07caffe7863715bb019873b2bb1fdda92ed791dd04692');
INSERT INTO "events" VALUES(15,1.79892016626998353006e+09,'file_read','{"f":2,"stored":true}','76eb8f54c76be855eff78b586f4a9c89','df2caa4175cab860778968c1cf4ca1fe2e379c98e9cf5dc15e9a1596a5acd875');
INSERT INTO "events" VALUES(16,1.79892016626998353006e+09,'participant_seen','{"p":4}','a9c13c8ba511295b58763385d26d3fd7','9149598c19a87ca917ce7cdf890b218312dc552f59b11f71511428cfbae6d697');
INSERT INTO "events" VALUES(17,1.79892016626998353006e+09,'rows_read','{"p":4,"f":2,"version":15}','d727f2a31ac3a0c85437e776a47a9048','5f58c15ffc5886fbbf64d4d1ecd65eca686226c70143626f4b5f390266456cd1');
INSERT INTO "events" VALUES(18,1.79892016626998353006e+09,'file_read','{"f":3,"stored":true}','e0a3a93cd9ee5f08dd41fa0b6950bfa2','9315a82e240cc59166db78364a6a4a0571cc0a0e16acdc796407e8936a653222');
INSERT INTO "events" VALUES(19,1.79892016626998353006e+09,'participant_seen','{"p":5}','7253af1124538e6c63d7720ce856a09a','cd2769f802411d6c87fc40f1c03001ed81610340998acf01363e649003e2361d');
INSERT INTO "events" VALUES(20,1.79892016626998353006e+09,'rows_read','{"p":5,"f":3,"version":18}','bc3c1b5a6bb2477e57170254a36a97e6','45bd8f5aaf83dade5d97e009bca72bb59da1df2dac1d1d5bd1051814d1f26f51');
INSERT INTO "events" VALUES(21,1.7989201662717854977e+09,'scores_accepted','{"p":4,"sources":[[2,15]],"group":null,"cell":null}','fcf6a239dff0dc838fff5521cbc69c19','497d2baaaaa459bec3427d982fe2019cb818d0b7b1bee02f4e6a696eed6f0691');
INSERT INTO "events" VALUES(22,1.7989201662717854977e+09,'scores_accepted','{"p":5,"sources":[[3,18]],"group":null,"cell":null}','810eb855b4420c86dd3d210e6274f88e','9b430c6af8cb4d05f8af9d331a3b6438019d3346dbb35d8a895ad89a31c972a3');
INSERT INTO "events" VALUES(23,1.7989201662717854977e+09,'look','{"n":4,"joined":[1,2,3,4],"left":[],"ln_bf10":[-0.217809745899034],"t":[1.4174894842106824],"error":null,"backlog":true}','','faa4dd5b60988b65ee9ebe7e3f63b64e9fd03c6dbb5bb515653d16d4da9f9d79');
INSERT INTO "events" VALUES(24,1.7989201662717854977e+09,'look','{"n":5,"joined":[5],"left":[],"ln_bf10":[-0.1235059999136392],"t":[1.582934559033259],"error":null,"backlog":true}','','0cd297b8f04992438dd42408ad9c71f4f4cf7d036435e05043262199ed3ebe09');
INSERT INTO "events" VALUES(25,1.79892016627323055272e+09,'excluded','{"p":5}','961c999646c7f645b4b14f0b20cd0250','c9dda689bcc6edabe1af04f9705bbaca9d4714f34f89b747213601961601cd22');
INSERT INTO "events" VALUES(26,1.79892016627323055272e+09,'standing','{"status":"excluded","counts":false,"group":null,"cell":null,"clashes":[],"p":5,"alert":false,"void":false}','fa3326bfaf150c56075e53dd46e7b79a','092b355ffdce57d0de0d0b73d8cb67f195ac75b0027134d88049e95551594326');
INSERT INTO "events" VALUES(27,1.79892016627574539188e+09,'erased','{"salt":"fcfeef7323b1a9292feba5ec8c12d0c8","id_digest":["3de59e5f7620e00abb40c6f0de1b729e45f4998880d82a625f12eff266045866"],"path_digests":[],"content_digests":[],"p":2,"files":[],"shared":[1],"dropped":[3,11],"rewritten":{"6":"","7":"","10":""}}','b96bc97f2b025c186a7ed6c1cd0d006c','5aa4dcf49c4e87ffc452e5d4b0ae2d3acf67ef14f6504b48a9d3f22293db0bd5');
INSERT INTO "events" VALUES(28,1.79892016627574539188e+09,'file_redacted','{"f":1}','a46c89e1f1e6a40134a0347100e76893','f25317413f819d22fba2a3e9fc37c00f1bb0a35d94923f2603ca31a75c13f875');
INSERT INTO "events" VALUES(29,1.79892016629512429236e+09,'plan_amended','{"text":"analysis:\n  alternative: two-sided\n  contrast:\n  - new\n  - old\n  prior:\n    family: cauchy\n    scale: medium\n  test: paired\n\ndata:\n  condition: type\n  files: ''*.csv''\n  participant: id\n  transform: log10\n  value: time\n\nstopping:\n  boundaries:\n    h0: 1/5\n    h1: 5\n  max_n: 6\n  min_n: 4\n  step: 1\n","floor":3,"canonical":"{\"analysis\":[{\"alternative\":\"two-sided\",\"contrast\":[\"new\",\"old\"],\"prior\":{\"family\":\"cauchy\",\"scale\":0.7071067811865476},\"test\":\"paired\"}],\"data\":{\"condition\":{\"column\":\"type\"},\"files\":[\"*.csv\"],\"participant\":{\"column\":\"id\"},\"transform\":\"log10\",\"value\":{\"column\":\"time\"}},\"stopping\":{\"boundaries\":{\"h0\":0.2,\"h1\":5.0},\"max_n\":6,\"min_n\":4,\"step\":1}}","sha256":"6e3398b44cbf0e1aa4a966822a3db851a0fc8b15129bd0dbf54246b8a9b476ef"}','2cb6f49194266088d9f36d14d3cc991f','3c1a1df12043447a56a0e1bcb369c9a9423ed341e791a4ee7b226dd47a240626');
INSERT INTO "events" VALUES(30,1.79892016629512429236e+09,'file_read','{"f":1,"stored":false}','bbcdd632960385e2bfab4b6e31221db9','5e4bf808a450868b164a87947dad234f867faf67a97a710b7a17731c1bcdcf5a');
INSERT INTO "events" VALUES(31,1.79892016629512429236e+09,'rows_read','{"p":1,"f":1,"version":0}','a347db158dea389551c2b83a90b5adc5','0941db864f2dab945212f00bd6fab929106319465204ef4cebad7bb8bf4b568e');
INSERT INTO "events" VALUES(32,1.79892016629512429236e+09,'rows_read','{"p":3,"f":1,"version":0}','f5dfc49a4596e7436646f4e447056399','7e6217a5ff10e5bd5034c23dfadb41e03654e2ce27e72e00219639eccaecb30b');
INSERT INTO "events" VALUES(33,1.79892016629512429236e+09,'file_read','{"f":2,"stored":false}','e51b91a36a0e9de2763b58d0890a989d','19052e5a07005cf4ef2669663a22eee84f07ee1e61cf01ff97c2e7d96d8276da');
INSERT INTO "events" VALUES(34,1.79892016629512429236e+09,'rows_read','{"p":4,"f":2,"version":15}','f50bda1d0083406f9601713100742ce1','e20ecc4ffcc80db6c4af62e4b5b76a89126f8478c3bd68cfbc90225a1f754a70');
INSERT INTO "events" VALUES(35,1.79892016629512429236e+09,'file_read','{"f":3,"stored":false}','da2f6725a723d3a8d773c9b6b3a18917','873692cf5e4a3439a13a675ebdcf696db452a7cebecbdd063aeb74dc5452191e');
INSERT INTO "events" VALUES(36,1.79892016629512429236e+09,'rows_read','{"p":5,"f":3,"version":18}','8b4d165f2b964a85930a092aad6d3ce3','dae4aacac31cae68c68044f208a3befc325fe928fe5d538ee9f1fd3fef3eb487');
INSERT INTO "events" VALUES(37,1.79892016629512429236e+09,'scores_accepted','{"p":1,"sources":[[1,28]],"group":null,"cell":null}','342c0f1bb84227a60e1b70170caa44d0','05fcf12abd38ffc91d44ce3ce913056ae28e8f31c2c81395ae6201b41da903d9');
INSERT INTO "events" VALUES(38,1.79892016629512429236e+09,'scores_accepted','{"p":3,"sources":[[1,28]],"group":null,"cell":null}','1e0f23c14ffe82194c4980a7e2071374','cb06389ded9b4bcf924f3329c7c4cbe7d144eb2e1ac228cbbc9be1d2d627fa77');
INSERT INTO "events" VALUES(39,1.79892016629512429236e+09,'scores_accepted','{"p":4,"sources":[[2,15]],"group":null,"cell":null}','a99f80d6c3da2b3eef4a0072096070cd','f422b493a8ba541228496e2c83625cef31c3ddca1a09f9c47417147f3234e3b7');
INSERT INTO "events" VALUES(40,1.79892016629512429236e+09,'scores_accepted','{"p":5,"sources":[[3,18]],"group":null,"cell":null}','d0d964e7285ee94b5c0612fe4d67178a','e286ddf844c66af90bf0d534aa96777284f8afc4f673e8169b7a23c0ba181196');
INSERT INTO "events" VALUES(41,1.79892016629512429236e+09,'standing','{"status":"excluded","counts":false,"group":null,"cell":null,"clashes":[],"p":5,"alert":false,"void":false}','6c43c5586c9c5479aeb0769b088d5f43','363a1cda8425f71d2ac57a63a347fefe9a1022823875bdfa288119010fe9e09a');
INSERT INTO "events" VALUES(42,1.79892016629909825328e+09,'file_read','{"f":2,"stored":true}','01eb83f2c9d23595d63b1a5f7c7f7506','fd47cdbef3d946a0cd54b398989b47f68798d7735d031255ef858e4bada568e4');
INSERT INTO "events" VALUES(43,1.79892016629909825328e+09,'rows_read','{"p":4,"f":2,"version":42}','00a4a469b09146ed91c02b3ef49982a8','b39496f0882af62975e2005bfcc1693c50f730ad1174cb37a712633968cad890');
INSERT INTO "events" VALUES(44,1.79892016630373740193e+09,'standing','{"status":"held","counts":true,"group":null,"cell":null,"clashes":[],"p":4,"alert":true,"void":false}','1c40a02ca2f6fbf07564c5e0f0f942cb','36795e30b1540cfbdf2d4ce9b46ae13ef5c5167c9270420ddf8900372dade336');
INSERT INTO "events" VALUES(45,1798920166.3051,'accepted','{"p":4}','5ed9f2e00d37c3f3b4160d30e9788c34','d94a5ef798ec800846cc4372651741fc8e5ef19bff93d15410a35e81200ff40d');
INSERT INTO "events" VALUES(46,1798920166.3051,'scores_accepted','{"p":4,"sources":[[2,42]],"group":null,"cell":null}','69621a80033c3a9f604f982f5ca4b1bb','a881dce309138e0fcb266f6c8f25a7152abbf674764ecba842a7f9e174360248');
INSERT INTO "events" VALUES(47,1.79892016630670952795e+09,'file_read','{"f":4,"stored":true}','794383cd7820599d91609c75025d1df1','21b6d072fb052070237929911699920e707201472a91b127e5fe45aad3df3264');
INSERT INTO "events" VALUES(48,1.79892016630670952795e+09,'participant_seen','{"p":6}','564c976478867af5a4bf6ba93a290fab','20c065b926ce18a4f51116344015076376b641c73220975c1ed384a5489fae78');
INSERT INTO "events" VALUES(49,1.79892016630670952795e+09,'rows_read','{"p":6,"f":4,"version":47}','83ce5902ffe7f82e707325546871c0f4','3e5851740ff05c505615c4cb7cfaf0032e53cad0066515a45952f936d37f6fca');
INSERT INTO "events" VALUES(50,1.79892016630670952795e+09,'file_read','{"f":5,"stored":true}','4b530391ce955f688e20995f597cfa36','dca1def0c68296223aa917f91fb149cf9c88c32aed9695eec7a29556a9598d7b');
INSERT INTO "events" VALUES(51,1.79892016630670952795e+09,'participant_seen','{"p":7}','c6e94ee5dee8b402d47bd3e96e52eb63','4977cc3f588b19d8f2344df6272326a38bcf261988c94a3509f2852bbbac3c04');
INSERT INTO "events" VALUES(52,1.79892016630670952795e+09,'rows_read','{"p":7,"f":5,"version":50}','0e28e31ad3c1a70cce414313dd8e06d5','2f2cfa096f35b186f4f7c6f5a6b8215c9462b77b4005f529712a24c5b3c66795');
INSERT INTO "events" VALUES(53,1.79892016630670952795e+09,'file_read','{"f":6,"stored":true}','b5282e028f2bbdaa81a4ebb642ac7cc1','3aeafc8f4c10e95a7d28e8df4b9dced50a9f32fb2c7d1f94b04460d942a2a3a8');
INSERT INTO "events" VALUES(54,1.79892016630670952795e+09,'participant_seen','{"p":8}','d257eb1020b28452871f607abed5fc7a','ee93953b6b30c0f38bf9bd9a27834068423af1a47ff0890ee9a3e9e78117000a');
INSERT INTO "events" VALUES(55,1.79892016630670952795e+09,'rows_read','{"p":8,"f":6,"version":53}','5db795626ec879af4b55ba2f917ff47f','9f100c51f839287957546f06befcb68c6aaf0e3429e621789b3e4c489d2c015c');
INSERT INTO "events" VALUES(56,1.79892016630670952795e+09,'file_read','{"f":7,"stored":true}','72069561f1ca2d0896879c6eb1a4b92c','4946c5d1148bf7f23aa0d369b875d5d31f9219521f9b6573382bb614d81d921e');
INSERT INTO "events" VALUES(57,1.79892016630670952795e+09,'participant_seen','{"p":9}','2294e2bd15b144308d224c67d1286676','9d1da552b0a1e17005859caab2edb77c330ce7e50da66c3a838fc76a840fb628');
INSERT INTO "events" VALUES(58,1.79892016630670952795e+09,'rows_read','{"p":9,"f":7,"version":56}','2260243a2ceecc9eb935dfa8a6d55b0c','2191a151144b6e7a524626e3665dfeac29892dc1100f72ce6a0ddfdae7da54c3');
INSERT INTO "events" VALUES(59,1.7989201663090353012e+09,'scores_accepted','{"p":6,"sources":[[4,47]],"group":null,"cell":null}','06513d761c7529fd295de569f4053e00','d408f8bd1957928d94d82c49bef39d4210f3c9864e21f0595746c1d17305ffa5');
INSERT INTO "events" VALUES(60,1.7989201663090353012e+09,'scores_accepted','{"p":7,"sources":[[5,50]],"group":null,"cell":null}','97cf00c5db938a757ca634d7db53b339','3edec54bb8989ae78835f865cb36203224b2161922ed528f4242b77d6040256d');
INSERT INTO "events" VALUES(61,1.7989201663090353012e+09,'scores_accepted','{"p":8,"sources":[[6,53]],"group":null,"cell":null}','30ca228828cb6cffb3e19451ee8ba6f7','dcb468f5934a64b954eb7e0073fc523153b9b33dbda3799940b1f63bc7c1298a');
INSERT INTO "events" VALUES(62,1.7989201663090353012e+09,'scores_accepted','{"p":9,"sources":[[7,56]],"group":null,"cell":null}','5209264e6e32c6ce668240411a005e78','7a6a1dbd9c783410ea7e4013ec603cd41ffbf31fc4da1d908096b09379671cb1');
INSERT INTO "events" VALUES(63,1.7989201663090353012e+09,'look','{"n":6,"joined":[6,7,8],"left":[2,5],"ln_bf10":[0.9135035876646949],"t":[2.772508272242039],"error":null,"backlog":true}','','a4f8d9644a71afeb4e72ee8e8b2d28b3b9969874c12dec0c99b0770ef45586a1');
INSERT INTO "events" VALUES(64,1.7989201663090353012e+09,'stopped','{"outcome":"max_n","n":6,"backlog":true}','','7df849a0755ed4b5d15f7427d49288bb178eabfe23811a74c616012e6fc86fcd');
INSERT INTO "events" VALUES(65,1.7989201663090353012e+09,'overrun','{"p":9}','','8b8f73d15e5c3ab2eeb70bd6c48ca1bf002198ff8058d606e82f3873ff2e926e');
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, event INTEGER NOT NULL,
           recipient TEXT NOT NULL, topic TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL,
           blind_title TEXT, blind_body TEXT, attempts INTEGER NOT NULL DEFAULT 0, error TEXT,
           queued REAL NOT NULL, delivered REAL);
INSERT INTO "outbox" VALUES(1,29,'pi','plan','seqmon: toy: news about the plan','The plan was amended by pi: Skewed times

Event toy#29. Record head 363a1cda8425f71d2ac57a63a347fefe9a1022823875bdfa288119010fe9e09a','seqmon: toy: news about the plan','The plan was amended.

Event toy#29. Record head 363a1cda8425f71d2ac57a63a347fefe9a1022823875bdfa288119010fe9e09a',0,NULL,1.79892016629786777497e+09,NULL);
INSERT INTO "outbox" VALUES(2,44,'pi','held','seqmon: toy: 1 item to check','p1 (held): The scores changed in p1.csv. If this is a correction, run `seqmon accept toy.yaml p1 --reason TEXT`; if it is another participant, add `--as NEW_ID`. The earlier scores go on counting.

Event toy#44. Record head 36795e30b1540cfbdf2d4ce9b46ae13ef5c5167c9270420ddf8900372dade336','seqmon: toy: 1 item to check','p1 (held): The scores changed in p1.csv. If this is a correction, run `seqmon accept toy.yaml p1 --reason TEXT`; if it is another participant, add `--as NEW_ID`. The earlier scores go on counting.

Event toy#44. Record head 36795e30b1540cfbdf2d4ce9b46ae13ef5c5167c9270420ddf8900372dade336',0,NULL,1.79892016630398154258e+09,NULL);
INSERT INTO "outbox" VALUES(3,64,'pi','stop','STOP toy: maximum sample size reached (n = 6)','Stop testing: toy.
The study reached its maximum at n = 6 without meeting its evidence rule: BF10 = 2.49 (anecdotal evidence for H1).
Next: book no more participants, and run `seqmon report toy.yaml -o report.html`.
Overrun: 1 later participant, kept and reported apart.
The stop fell inside a backlog, which was taken in order of file name.

Event toy#64. Record head 8b8f73d15e5c3ab2eeb70bd6c48ca1bf002198ff8058d606e82f3873ff2e926e','STOP toy: data collection has ended (n = 6)','Stop testing: toy.
The study ended at n = 6.
Next: book no more participants.
Overrun: 1 later participant, kept and reported apart.

Event toy#64. Record head 8b8f73d15e5c3ab2eeb70bd6c48ca1bf002198ff8058d606e82f3873ff2e926e',0,NULL,1.79892016630949497226e+09,NULL);
CREATE TABLE versions (seq INTEGER PRIMARY KEY, base INTEGER, prefix INTEGER NOT NULL,
           suffix INTEGER NOT NULL, data BLOB NOT NULL);
INSERT INTO "versions" VALUES(15,42,23,12,X'7801030000000001');
INSERT INTO "versions" VALUES(18,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D2C94B2DD73134D03305B1F37352806C2E00CE6B0A57');
INSERT INTO "versions" VALUES(28,NULL,0,0,X'78017BBF7B7F716A81AD0E2F57668A4E496541AA4E49666E2A909B68A893975AAE6368A867AA53945F0E16C8CF49D1313480728D21F246702EB22C00DA741A1F');
INSERT INTO "versions" VALUES(42,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D4C94B2DD73134D233370571F27352740C0DB800D8A90A8E');
INSERT INTO "versions" VALUES(47,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D6C94B2DD7B10431F27352740C0DB800B23209CE');
INSERT INTO "versions" VALUES(50,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D1C94B2DD7313402B1F27352740C0DB800BB5D09FA');
INSERT INTO "versions" VALUES(53,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D5C94B2DD7313406B1F27352740C0DB800BB8509FD');
INSERT INTO "versions" VALUES(56,NULL,0,0,X'7801CB4CD129A92C48D529C9CC4DE52A30D3C94B2DD7313404B1F27352740C0DB800BB8909FD');
CREATE INDEX versions_base ON versions (base) WHERE base IS NOT NULL;
CREATE INDEX outbox_event ON outbox (event, recipient);
CREATE INDEX outbox_pending ON outbox (id) WHERE delivered IS NULL;
CREATE TRIGGER events_no_update BEFORE update ON events
                BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER events_no_delete BEFORE delete ON events
                BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('outbox',3);
COMMIT;
