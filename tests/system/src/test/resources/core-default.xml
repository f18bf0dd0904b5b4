<?xml version="1.0" encoding="UTF-8"?>
<!-- Hides Hadoop's hundreds of defaults, which the tests' readers would parse or copy for every file that they open. -->
<configuration/>
