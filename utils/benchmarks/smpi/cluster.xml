<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 256 nodes on one switch, with the paper's 12.5 GB/s a link and 1 microsecond between nodes. -->
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-255" speed="1Gf"
           bw="12.5GBps" lat="0.5us" sharing_policy="SPLITDUPLEX"/>
</platform>
