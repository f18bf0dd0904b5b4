"""Runs the Glue job as it was applied on moto. Spark 3.5 with two executors stands in for Glue, and skips the Scala script."""

import json
import os
import pathlib
import re
import subprocess
import sys

import boto3

ROOT, SPARK = map(pathlib.Path, sys.argv[1:])
s3, glue, events = (boto3.client(service) for service in ("s3", "glue", "events"))


def expect(what, found, wanted):
    if found != wanted:
        sys.exit(f"FAILED: {what}\nfound: {found}\nwanted: {wanted}")
    print("ok:", what)


def fetch(address, name):
    s3.download_file(*address.removeprefix("s3://").split("/", 1), name)
    return pathlib.Path(name).resolve()


def main():
    job = glue.get_job(JobName="onglue-varve")["Job"]
    arguments = job["DefaultArguments"]
    raw = next(b["Name"] for b in s3.list_buckets()["Buckets"] if b["Name"].startswith("onglue-raw-"))
    rule = json.loads(events.describe_rule(Name="onglue-files")["EventPattern"])
    expect("the rule follows the raw bucket", rule["detail"]["bucket"]["name"], [raw])
    target = events.list_targets_by_rule(Rule="onglue-files")["Targets"][0]["Arn"]
    trigger = glue.get_trigger(Name="onglue-files")["Trigger"]
    expect("its target is the trigger's workflow", target.split(":")[-1], "workflow/" + trigger["WorkflowName"])
    expect("the trigger starts the job", [action["JobName"] for action in trigger["Actions"]], [job["Name"]])

    for file in (ROOT / "examples/products").iterdir():
        s3.upload_file(str(file), raw, "shop/products/" + file.name)
    script = fetch(job["Command"]["ScriptLocation"], "script.scala").read_text()
    main_class = re.fullmatch(r"object %s .* = (\S+)\.main\(arguments\) }\n" % arguments["--class"], script)[1]
    subprocess.run(
        ["java", f"@{ROOT}/spark/java-options", "-cp", f"{SPARK}/jars/*", "org.apache.spark.deploy.SparkSubmit",
         "--master", "local-cluster[2,1,1024]", "--class", main_class, fetch(arguments["--extra-jars"], "varve.jar"),
         "--JOB_NAME", job["Name"], *(word for pair in arguments.items() for word in pair)],
        check=True,
        env=os.environ | {"SPARK_HOME": str(SPARK), "SPARK_SCALA_VERSION": "2.12", "SPARK_LOCAL_IP": "127.0.0.1"})

    query = [ROOT / "varve", "query", "-c", arguments["--settings"], "--output", "csv", "select count(*) from products"]
    expect("the job has made the mirror", subprocess.check_output(query, text=True).split()[-1], "2")
    lake = arguments["--settings"].split("/")[2]
    keys = [file["Key"] for page in s3.get_paginator("list_objects_v2").paginate(Bucket=lake) for file in page["Contents"]]
    expect("Varve keeps to its folder", {key.split("/")[0] for key in keys}, {"glue", "settings", "tables"})
    expect("nothing is left in staging", [key for key in keys if "/.staging/" in key], [])


main()
